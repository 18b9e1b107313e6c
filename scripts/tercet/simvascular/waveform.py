"""Files of flow rates, which tercet-vms reads for itself, and of pressures, which it does not."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..tool import InputError
from .job import Condition
from .mesh import Reals
from .text import NUMBER, Text, read_lines

TITLE = re.compile(r"[\s,;\"]*(?!(nan|inf)\b)([^\W\d_]|[(\[\ufffd])", re.IGNORECASE)
MOST_HARMONICS = 256  # that tercet-vms takes


@dataclass
class Waveform:
    path: Path
    times: Reals
    values: Reals
    harmonics: int | None  # that svFSI's header asks for

    @property
    def period(self) -> float:
        return float(self.times[-1] - self.times[0])

    @property
    def mean(self) -> float:
        return float(np.diff(self.times) @ (self.values[1:] + self.values[:-1])) / (2 * self.period)

    @property
    def has_mean(self) -> bool:
        return bool(abs(self.mean) > 0.02 * np.abs(self.values).max())

    @property
    def is_steady(self) -> bool:
        return bool(np.ptp(self.values) == 0)

    def inflow(self, sign: object) -> float:
        """The mean flow inwards, for a deck's inflow_sign."""
        return abs(self.mean) if not sign else self.mean if sign == "positive" else -self.mean

    def refuse_jump(self) -> None:
        """svFSI adds a sawtooth to the Fourier series of such a file."""
        if abs(self.values[-1] - self.values[0]) > 0.02 * np.ptp(self.values):
            raise InputError(f"{self.path}: the values do not repeat: end with the first of them")

    def as_formula(self) -> float | str:
        """The Fourier series of the straight lines between the rows."""
        self.refuse_jump()
        count = len(self.times) // 2 if self.harmonics is None else self.harmonics
        times = (
            self.times[0] + (np.arange(16384) / 16384 * self.period - self.times[0]) % self.period
        )
        spectrum = np.fft.rfft(np.interp(times, self.times, self.values), norm="forward")
        terms = [
            f"{2 * abs(part):.7g}*cos({2 * mode}*pi*t/{self.period!r}{np.angle(part):+.6f})"
            for mode, part in enumerate(spectrum[1 : min(count, MOST_HARMONICS) + 1], 1)
            if abs(part) > 1e-6 * np.ptp(self.values) > 0
        ]
        return " + ".join([repr(self.mean), *terms]) if terms else self.mean


def cells_of(line: Text) -> list[str]:
    """As tercet-vms cuts a line, so that decimal commas leave a cell that is no number."""
    marks = ";,\t" if re.search(r"[(\[]", line.text) else ";,"
    mark = next((mark for mark in marks if mark in line.text), None)
    cells = line.text.split(mark) if mark else line.text.replace('"', " ").split()
    cells = [cell.strip(' \t"') for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def column_of(titles: list[str], word: str, symbol: str, otherwise: int) -> int:
    """The first whose title holds the word, or is the symbol, as in "Q (ml/s)"."""
    pattern = re.compile(rf"[^(\[/]*{word}|{symbol}([ _(\[/]|$)", re.IGNORECASE)
    return next((k for k, title in enumerate(titles) if pattern.match(title)), otherwise)


def read_waveform(path: Path) -> Waveform:
    lines = [line for line in read_lines(path) if line.text.strip(',;" \t')[:1] not in ("", "%")]
    titles = []
    while lines and TITLE.match(lines[0].text):
        titles.append(cells_of(lines.pop(0)))
    harmonics = None
    first = cells_of(lines[0]) if lines else []
    may_count = len(first) == 2 and all(re.fullmatch("[0-9]{1,9}", cell) for cell in first)
    if may_count and int(first[0]) == len(lines) - 1:
        harmonics = int(first[1]) - 1 if int(first[1]) else None  # it counts the mean as one
        may_count = False
        del lines[0]
    if len(lines) < 2:
        raise InputError(f"{path}: a waveform needs at least two rows")
    width, columns = len(cells_of(lines[0])), (0, 1)
    for title in titles:
        named = column_of(title, "time", "t", columns[0]), column_of(title, "flow", "q", columns[1])
        if len(title) >= width > max(2, *named) and named[0] != named[1]:
            columns = named
    width = max([width, *map(len, titles[-1:])])
    what = "a time and a flow rate, with decimal points"
    rows: list[list[float]] = []
    for line in lines:
        cells = cells_of(line)
        fits = max(columns) < len(cells) <= width
        if not fits or not all(NUMBER.fullmatch(cells[column]) for column in columns):
            line.refuse(f"expected {what}, not {line.text[:60]!r}")
        row = [line.part(cells[column]).number(what) for column in columns]
        if rows and row[0] <= rows[-1][0]:
            is_header = may_count and len(rows) == 1
            hint = f". If the line before is a header, it should count {len(lines) - 1} rows"
            line.refuse(
                f"times must increase, but {row[0]} follows {rows[-1][0]}{hint * is_header}"
            )
        rows.append(row)
    times, values = np.array(rows).T
    return Waveform(path, times, values, harmonics)


def replace_flow(inlet: Condition, path: Path) -> None:
    """The new file flows in by its mean, unless it has none or the face's own flow goes out."""
    inflow, sign = float(inlet.keys.pop("flow_rate", 0)), inlet.keys.pop("inflow_sign", None)
    if inlet.waveform and inlet.waveform.is_file():
        inflow = read_waveform(inlet.waveform).inflow(sign)
    has_mean = read_waveform(path).has_mean
    if inflow < 0 or (sign and not has_mean):
        inlet.keys["inflow_sign"] = sign or "negative"
    inlet.waveform = path
