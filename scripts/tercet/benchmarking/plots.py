"""The benchmark page's pictures, as images that need no other file."""

import base64
import io
import itertools
import math
from collections import Counter
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter
from matplotlib.transforms import Bbox

from ..tool import Json
from .results import is_in_single, peak_for, workload_of


def image_of(figure: Any, description: str) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg")
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{data}">'


def plain(text: str) -> str:
    """Matplotlib would read what lies between dollar signs as a formula."""
    return text.replace("$", r"\$")


def label_points(axes: Any, points: list[tuple[str, float, float, str]]) -> None:
    """Each label takes the nearest place in the axes that is clear of the roof, dots and labels."""
    renderer = FigureCanvasAgg(axes.figure).get_renderer()
    frame = axes.get_window_extent(renderer)
    roofs = [axes.transData.transform_path(line.get_path()) for line in axes.lines]
    dots = [axes.transData.transform((x, y)) for _, x, y, _ in points]
    taken = [Bbox.from_bounds(x - 7, y - 7, 14, 14) for x, y in dots]
    for (name, x, y, colour), (left, bottom) in zip(points, dots):
        label = axes.text(x, y, plain(name), fontsize=8, color=colour, ha="center", va="center")
        width, height = label.get_window_extent(renderer).padded(2).size
        for distance, turn in itertools.product(range(11, 400, 8), range(16)):
            across, up = math.cos(turn * math.pi / 8), -math.sin(turn * math.pi / 8)
            centre = left + across * (distance + width / 2), bottom + up * (distance + height / 2)
            box = Bbox.from_bounds(centre[0] - width / 2, centre[1] - height / 2, width, height)
            is_on_roof = any(roof.intersects_bbox(box, filled=False) for roof in roofs)
            is_clear = not box.count_overlaps(taken) and not is_on_roof
            if is_clear and all(frame.contains(*c) for c in box.corners()):
                break
        taken.append(box)
        to_data = axes.transData.inverted().transform
        label.set_position(to_data(centre))
        edge = to_data((min(max(left, box.x0), box.x1), min(max(bottom, box.y0), box.y1)))
        axes.plot([x, edge[0]], [y, edge[1]], color=colour, linewidth=0.5)


def roofline_figure(roof: Json, rows: list[Json]) -> Any:
    """Each kernel that takes 5% of its workload's time. The area of a dot is that share."""
    figure = Figure(figsize=(11, 5.6))
    figure.subplots_adjust(left=0.07, right=0.8, bottom=0.1, top=0.98)
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel="flops per byte", ylabel="GFLOP/s")
    bandwidth = roof["gb_per_second"]
    for is_single, peak in {is_in_single(row): peak_for(row, roof) for row in rows}.items():
        style, name = ("k--", "roof in single") if is_single else ("k", "roof")
        corners = [0.03, peak / bandwidth, max(40, 2 * peak / bandwidth)]
        axes.plot(corners, [0.03 * bandwidth, peak, peak], style, label=name)
    points: list[tuple[str, float, float, str]] = []
    for place, row in enumerate(rows):
        seconds, colour = row.get("profile_seconds") or row["step_seconds"], f"C{place}"
        kernels = [
            (
                name,
                k["flops"] / k["bytes"],
                1e-9 * k["flops"] / k["seconds"],
                k["seconds"] / seconds,
            )
            for name, k in row["kernels"].items()
            if k["flops"] and k["bytes"] and k["seconds"] > 0.05 * seconds
        ]
        if not kernels:
            continue
        _, intensities, rates, shares = zip(*kernels)
        areas = [20 + 150 * share for share in shares]
        axes.scatter(intensities, rates, areas, colour, alpha=0.7, label=plain(workload_of(row)))
        points += [(name, intensity, rate, colour) for name, intensity, rate, _ in kernels]
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())  # the labels' lines must not move them
    label_points(axes, points)
    return figure


def roofline(roof: Json, rows: list[Json]) -> str:
    return image_of(roofline_figure(roof, rows), "Roofline") if rows else ""


def scaling(rows: list[Json]) -> str:
    """Each study's scores, over that of its first run."""
    runs_in = Counter((row["study"], workload_of(row)) for row in rows)
    with_curves = {study for (study, _), count in runs_in.items() if count > 1}
    studies = [study for study in ("sweep", "strong", "weak") if study in with_curves]
    if not studies:
        return ""
    figure = Figure(figsize=(4.2 * len(studies), 3.6), constrained_layout=True)
    for place, study in enumerate(studies, 1):
        across = "copies" if study == "sweep" else "ranks"
        title = "size sweep" if study == "sweep" else f"{study} scaling"
        axes = figure.add_subplot(1, len(studies), place, xscale="log", title=title, xlabel=across)
        chosen = [row for row in rows if row["study"] == study]
        for workload in dict.fromkeys(map(workload_of, chosen)):
            runs = [row for row in chosen if workload_of(row) == workload]
            ideal = [runs[0]["score"] * run["ranks"] / runs[0]["ranks"] for run in runs]
            shares = [run["score"] / best for run, best in zip(runs, ideal)]
            axes.plot([run[across] for run in runs], shares, "o-", label=plain(workload))
        axes.axhline(1, color="k", linewidth=0.7)
        axes.set(
            ylabel="rate, over the first size's" if study == "sweep" else "efficiency",
            ylim=(0, None),
            xticks=sorted({row[across] for row in chosen}),
        )
        axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    figure.axes[0].legend(fontsize=8)
    return image_of(figure, "Scaling")
