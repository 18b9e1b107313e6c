"""The sign, period and Fourier modes of a .flow file, which tercet-vms reads for itself."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from ..tool import InputError
from .text import read_lines

TITLE = re.compile(r"[\s,;\"]*(?!(nan|inf)\b)([^\W\d_]|[(\[\ufffd])", re.IGNORECASE)
TWO_COUNTS = re.compile(r"[\s,;\"]*\d+[\s,;\"]+\d+[\s,;\"]*")


@dataclass
class Waveform:
    period: float
    mean: float
    peak: float
    is_steady: bool
    modes: int | None  # that svFSI's header asks for, as far as the rows allow


def read_waveform(path: Path) -> Waveform:
    lines = [line for line in read_lines(path) if line.text.strip(',;" \t')[:1] not in ("", "%")]
    while lines and TITLE.match(lines[0].text):
        del lines[0]
    rows = [line.numbers("a time and a flow rate, with decimal points", 2) for line in lines]
    modes = None
    if rows and TWO_COUNTS.fullmatch(lines[0].text) and rows[0][0] == len(rows) - 1:
        modes = min(int(rows[0][1]), (len(rows) - 2) // 2)
        del lines[0], rows[0]
    if len(rows) < 2:
        raise InputError(f"{path}: a waveform needs at least two rows")
    volume = 0.0
    for line, (start, before), (end, after) in zip(lines[1:], rows, rows[1:]):
        if end <= start:
            is_header = line is lines[1] and TWO_COUNTS.fullmatch(lines[0].text)
            hint = f". If the line before is a header, it should count {len(rows) - 1} rows"
            line.refuse(f"times must increase, but {end} follows {start}{hint * bool(is_header)}")
        volume += (before + after) / 2 * (end - start)
    period, rates = rows[-1][0] - rows[0][0], {rate for _, rate in rows}
    return Waveform(period, volume / period, max(map(abs, rates)), len(rates) == 1, modes)
