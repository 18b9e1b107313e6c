"""The benchmark page's pictures, as images that need no other file."""

import base64
import io
import itertools
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

from .tool import Json


def image_of(figure: Any, description: str) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg")
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{data}">'


def roofline(roof: Json, rows: list[Json]) -> str:
    """Each kernel that takes 5% of its workload's time. The area of a dot is that share."""
    figure = Figure(figsize=(9, 4.6), constrained_layout=True)
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel="flops per byte", ylabel="GFLOP/s")
    bandwidth, peak = roof["gb_per_second"], roof["peak_gflop_per_second"]
    axes.plot([0.03, peak / bandwidth, 40], [0.03 * bandwidth, peak, peak], "k", label="roof")
    for row in rows:
        kernels = [
            (
                k["flops"] / k["bytes"],
                1e-9 * k["flops"] / k["seconds"],
                k["seconds"] / row["step_seconds"],
                name,
            )
            for name, k in row["kernels"].items()
            if k["flops"] and k["bytes"] and k["seconds"] > 0.05 * row["step_seconds"]
        ]
        if not kernels:
            continue
        intensities, rates, shares, _ = zip(*kernels)
        axes.scatter(
            intensities,
            rates,
            [20 + 150 * share for share in shares],
            alpha=0.7,
            label=row["workload"],
        )
        intensity, rate, _, name = max(kernels, key=lambda kernel: float(kernel[2]))
        axes.annotate(
            name, (intensity, rate), xytext=(7, -9), textcoords="offset points", fontsize=8
        )
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    return image_of(figure, "Roofline")


def scaling(rows: list[Json]) -> str:
    """Each study's scores, over that of its first run."""
    studies = [s for s in ("sweep", "strong", "weak") if any(row["study"] == s for row in rows)]
    if not studies:
        return ""
    figure = Figure(figsize=(4.2 * len(studies), 3.6), constrained_layout=True)
    for place, study in enumerate(studies, 1):
        across = "copies" if study == "sweep" else "ranks"
        title = "size sweep" if study == "sweep" else f"{study} scaling"
        axes = figure.add_subplot(1, len(studies), place, xscale="log", title=title, xlabel=across)
        chosen = [row for row in rows if row["study"] == study]
        for workload, group in itertools.groupby(chosen, lambda row: str(row["workload"])):
            runs = list(group)
            ideal = [runs[0]["score"] * run["ranks"] / runs[0]["ranks"] for run in runs]
            shares = [run["score"] / best for run, best in zip(runs, ideal)]
            axes.plot([run[across] for run in runs], shares, "o-", label=workload)
        axes.axhline(1, color="k", linewidth=0.7)
        axes.set(
            ylabel="rate per rank, over the first run's",
            ylim=(0, None),
            xticks=sorted({row[across] for row in chosen}),
        )
        axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    figure.axes[0].legend(fontsize=8)
    return image_of(figure, "Scaling")
