"""Draws a field file, a history, or an ensemble as a PNG."""

from __future__ import annotations

import argparse
import csv
import io
import math
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from .field_file import Array, is_field_file, read_field_file
from .plot_fields import View, draw_field
from .reference import flattened
from .tool import (
    InputError,
    blaming,
    read_json,
    refuse_to_overwrite,
    refuse_utf16,
    replacing,
)

Table = dict[str, Array]

MOST_PANELS = 48
MOST_CURVES = 10  # there are no more colours, and quantiles of fewer samples say little


def read_rows(path: Path) -> list[list[str]]:
    data = path.read_bytes()
    refuse_utf16(path, data)
    text = io.StringIO(data.decode("utf-8-sig", errors="replace"), newline="")
    try:
        rows = [row for row in csv.reader(text) if row]
    except csv.Error as error:
        raise InputError(f"{path}: this is not a CSV file: {error}") from error
    if len(rows) < 2 or len(rows[0]) < 2:
        raise InputError(f"{path}: expected a line of column names, and then rows")
    for line, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(f"{path}:{line}: expected {len(rows[0])} cells, not {len(row)}")
    return rows


def read_table(path: Path) -> Table:
    """A cell that is no number is a NaN."""
    rows = read_rows(path)
    numbers = np.atleast_2d(np.genfromtxt([";".join(row) for row in rows[1:]], delimiter=";"))
    if numbers.shape[1] != len(rows[0]):
        raise InputError(f"{path}: expected {len(rows[0])} numbers in each row")
    return dict(zip(rows[0], numbers.T))


def panels(figure: Any, table: Table, across: str, wanted: list[str] | None) -> dict[str, Any]:
    """Axes for each wanted column, or else for those that vary."""
    for name in wanted or []:
        if name not in table:
            raise InputError(f"there is no column {name!r}; there are {', '.join(table)}")
    others = [name for name in table if name not in (across, "step")]
    varied = [name for name in others if len(np.unique(table[name][np.isfinite(table[name])])) > 1]
    names = wanted or varied or others
    if len(names) > MOST_PANELS:
        raise InputError(
            f"{len(names)} columns are too many for one picture: choose up to {MOST_PANELS}, as"
            f" with --field {names[0]} --field {names[-1]}"
        )
    columns = min(len(names), 3)
    rows = math.ceil(len(names) / columns)
    figure.set_size_inches(4.5 * columns, 3.3 * rows)
    return {
        name: figure.add_subplot(rows, columns, k, xlabel=across, title=name)
        for k, name in enumerate(names, 1)
    }


def draw_history(figure: Any, path: Path, wanted: list[str] | None, against: Path | None) -> None:
    table, other = read_table(path), read_table(against) if against else {}
    across = "time" if "time" in table else next(iter(table))
    for name, axes in panels(figure, table, across, wanted).items():
        axes.plot(table[across], table[name], label="Tercet")
        if against and name in other and across in other:
            axes.plot(other[across], other[name], "k--", linewidth=1, label=against.stem)
            axes.legend()


def sample_labels(path: Path) -> dict[int, str]:
    """The varied values in ensemble.csv, by sample."""
    names, *rows = read_rows(path)
    varied = range(1, names.index("status"))
    labels = ([f"{names[k]} = {short(row[k])}" for k in varied] for row in rows)
    return {int(row[0]): ", ".join(label) or f"sample {row[0]}" for row, label in zip(rows, labels)}


def short(cell: str) -> str:
    try:
        return f"{float(cell):g}"
    except ValueError:
        return cell


def draw_curves(
    figure: Any, paths: list[Path], labels: list[str], wanted: list[str] | None
) -> None:
    tables = [read_table(path) for path in paths]
    joined = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
    for name, axes in panels(figure, joined, "time", wanted).items():
        for table in tables:
            axes.plot(table["time"], table[name])
    figure.legend(figure.axes[0].lines, labels, loc="upper center", bbox_to_anchor=(0.5, 0))


def draw_band(figure: Any, paths: list[Path], wanted: list[str] | None) -> None:
    """The median and two bands of quantiles over time."""
    tables = [read_table(path) for path in paths]
    times = min((table["time"] for table in tables), key=lambda times: float(times[-1]))
    for name, axes in panels(figure, tables[0], "time", wanted).items():
        curves = [np.interp(times, table["time"], table[name]) for table in tables]
        q05, q25, median, q75, q95 = np.quantile(curves, [0.05, 0.25, 0.5, 0.75, 0.95], axis=0)
        axes.fill_between(times, q05, q95, color="C0", alpha=0.2, linewidth=0, label="5 to 95%")
        axes.fill_between(times, q25, q75, color="C0", alpha=0.4, linewidth=0, label="25 to 75%")
        axes.plot(times, median, label="median")
    figure.axes[0].legend()


def draw_samples(figure: Any, table: Table, across: str, wanted: list[str] | None) -> None:
    """Each result against the first varied value: a curve if few, else with mean and deviation."""
    for name, axes in panels(figure, table, across, wanted).items():
        values = table[name]
        if len(values) <= MOST_CURVES:
            order = np.argsort(table[across])
            axes.plot(table[across][order], values[order], "o-", label="samples")
            continue
        mean, deviation = values.mean(), values.std(ddof=1)
        axes.axhspan(mean - deviation, mean + deviation, alpha=0.2, label="mean ± deviation")
        axes.axhline(mean)
        axes.plot(table[across], values, "k.", label="samples")
    figure.axes[0].legend()


def finished_samples(path: Path) -> Table:
    """Their numbers, the first varied value, and their results, from ensemble.csv or a report."""
    if path.suffix == ".json":
        samples = read_json(path).get("samples")
        if not samples:
            raise InputError(f"{path}: only the report of an ensemble can be drawn")
        rows = [
            {"sample": index}
            | dict(list(sample["values"].items())[:1])
            | flattened(sample["results"])
            for index, sample in enumerate(samples)
            if sample["results"]
        ]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}
    table = read_table(path)
    names = list(table)
    kept = names[:2] + names[names.index("checksum") + 1 :]
    return {name: table[name][np.isfinite(table["dt"])] for name in kept}


def draw(figure: Any, options: argparse.Namespace) -> None:
    path: Path = options.file
    if (path / "ensemble.csv").exists():
        numbers = finished_samples(path / "ensemble.csv")["sample"]
        histories = [path / f"samples/{int(number):05}/history.csv" for number in numbers]
        if histories and histories[0].exists():
            if len(histories) > MOST_CURVES:
                return draw_band(figure, histories, options.field)
            labels = sample_labels(path / "ensemble.csv")
            return draw_curves(figure, histories, [labels[int(n)] for n in numbers], options.field)
        path /= "ensemble.csv"
    if is_field_file(path):
        name = options.field[-1] if options.field else None
        view = View(options.normal, options.at, options.surface, options.range)
        return draw_field(figure, read_field_file(path), name, view)
    if path.suffix == ".json" or "checksum" in read_table(path):
        table = finished_samples(path)
        if len(table) < 2:
            raise InputError(f"{path}: its samples have no results")
        numbers, across = table.pop("sample"), next(iter(table))
        if table[across].dtype.kind not in "fi" or not np.isfinite(table[across]).all():
            del table[across]
            table["sample"], across = numbers, "sample"
        return draw_samples(figure, table, across, options.field)
    return draw_history(figure, path, options.field, options.against)


def main() -> int:
    parser = argparse.ArgumentParser(prog="plot", description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "file", type=Path, help="a .xdmf, .h5 or .csv file, or an ensemble's folder or report"
    )
    parser.add_argument("-o", "--output", type=Path, help="default: the file's name with .png")
    parser.add_argument(
        "--field", action="append", help="the field, or a column; columns may repeat"
    )
    parser.add_argument(
        "--normal", choices=list("xyz"), help="of the slice (default: y), or the view of a surface"
    )
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--at", type=float, help="where the slice lies (default: the middle)")
    place.add_argument(
        "--surface", action="store_true", help="draw the boundary, as is usual for a wall field"
    )
    parser.add_argument(
        "--range", type=float, nargs=2, metavar=("LOW", "HIGH"), help="of a field's colours"
    )
    parser.add_argument("--against", type=Path, help="a CSV file to draw beside a history")
    options = parser.parse_args()
    if options.range and not -math.inf < options.range[0] < options.range[1] < math.inf:
        raise InputError("--range: give two finite numbers, the lower first")
    matplotlib.rcParams["text.parse_math"] = False
    figure = Figure(figsize=(6, 5), constrained_layout=True)
    with blaming(options.file, "cannot draw it"):
        draw(figure, options)
        output = options.output or options.file.resolve().with_suffix(".png")
    kind = output.suffix[1:].lower()
    if kind not in figure.canvas.get_supported_filetypes():
        raise InputError(f"{output}: name a picture, such as a .png file")
    refuse_to_overwrite(output, [options.file, options.against])
    with replacing(output) as draft, blaming(options.file, "cannot draw it"):
        figure.savefig(draft, format=kind, dpi=100, bbox_inches="tight")
    print(output)
    return 0
