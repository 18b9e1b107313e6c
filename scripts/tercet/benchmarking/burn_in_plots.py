"""A burn-in's speeds, by host and over time."""

from __future__ import annotations

import math
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..tool import Json
from .burn_in import median_speed
from .plots import image_of, plain

COLOURS = {"usual": "#3b74b8", "sinking": "#8e44ad", "slow": "#e08a00", "mismatch": "#c8102e"}
MOST_HOST_NAMES = 64
MOST_USUAL_CURVES = 64
MOST_ODD_CURVES = 20


def states_of(burn_in: Json) -> list[str]:
    """Each rank's worst."""
    states = ["usual"] * len(burn_in["ranks"])
    for state, ranks in [
        ("sinking", burn_in["sinking_ranks"]),
        ("slow", burn_in["slow_ranks"]),
        ("mismatch", [odd["rank"] for odd in burn_in["mismatches"]]),
    ]:
        for rank in ranks:
            states[rank] = state
    return states


def draw_by_host(axes: Any, ranks: list[Json], states: list[str]) -> None:
    by_host: dict[str, list[int]] = {}
    for number, rank in enumerate(ranks):
        by_host.setdefault(rank["host"], []).append(number)
    dots = [
        (place + 0.6 * ((k + 0.5) / len(own) - 0.5), 1e-6 * ranks[n]["speed"], COLOURS[states[n]])
        for place, own in enumerate(by_host.values())
        for k, n in enumerate(own)
    ]
    usual = COLOURS["usual"]
    places, speeds, colours = zip(*sorted(dots, key=lambda dot: dot[2] != usual))  # odd ones on top
    areas = [10 if colour == usual and len(ranks) > 64 else 40 for colour in colours]
    axes.scatter(places, speeds, areas, colours, zorder=3)
    stride = math.ceil(len(by_host) / MOST_HOST_NAMES)
    names = [plain(host[:24]) for host in by_host][::stride]
    axes.set(title="each rank's speed, by host", xlim=(-0.5, len(by_host) - 0.5))
    axes.set_xticks(range(0, len(by_host), stride))
    axes.set_xticklabels(names, **({"rotation": 90, "fontsize": 7} if len(names) > 4 else {}))


def draw_over_time(axes: Any, ranks: list[Json], states: list[str]) -> None:
    usual = [n for n, state in enumerate(states) if state == "usual"]
    odd = [n for n, state in enumerate(states) if state != "usual"]
    drawn = usual[:: math.ceil(len(usual) / MOST_USUAL_CURVES) or 1] + odd[:MOST_ODD_CURVES]
    for n in drawn:
        speeds = [1e-6 * speed for speed in ranks[n]["speeds"]]
        axes.plot(ranks[n]["times"], speeds, color=COLOURS[states[n]], linewidth=1)
    sample = f", {len(drawn)} of the ranks" if len(drawn) < len(ranks) else ""
    axes.set(title=f"over time{sample}", xlabel="seconds", xlim=(0, None))


def burn_in_plots(row: Json) -> str:
    burn_in = row["burn_in"]
    ranks, states = burn_in["ranks"], states_of(burn_in)
    figure = Figure(figsize=(12, 3.6), constrained_layout=True)
    by_host, over_time = figure.subplots(1, 2, sharey=True, gridspec_kw={"width_ratios": [3, 2]})
    draw_by_host(by_host, ranks, states)
    draw_over_time(over_time, ranks, states)
    for axes in (by_host, over_time):
        axes.axhline(1e-6 * median_speed(burn_in), color="k", linewidth=0.7, linestyle="--")
    by_host.set(ylabel=plain(row["unit"]), ylim=(0, 1.05 * by_host.get_ylim()[1]))
    keys = [Line2D([], [], color=c, marker="o", label=s) for s, c in COLOURS.items() if s in states]
    by_host.legend(handles=keys, loc="lower right", ncol=len(keys), fontsize=8)
    return image_of(figure, "Speed by host and over time")
