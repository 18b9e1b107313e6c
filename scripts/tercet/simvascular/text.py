"""Finding SimVascular's text files, and reading their lines and numbers."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from ..tool import InputError, refuse_utf16

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([ed][+-]?\d+)?", re.IGNORECASE | re.ASCII)
OFF = re.compile(r"\.?(f|false)\.?|no|none|off|nodefault|([-+0.,()\s]|(?<=[0.])[ed][-+]?\d+\b)*")


@dataclass
class Text:
    """A line or a part of one, and where it stands."""

    text: str
    path: Path
    line: int

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(f"{self.place}: {cause}")

    def refuse_to_drop(self, what: str, cure: str = "remove it") -> NoReturn:
        self.refuse(
            f"{what} may shape the flow, and cannot be imported: {cure}, or give --no-values and "
            "write the values into the deck"
        )

    @property
    def word(self) -> str:
        return " ".join(self.text.strip("\"'").lower().split())

    @property
    def is_off(self) -> bool:
        return bool(OFF.fullmatch(self.word))

    def part(self, text: str) -> Text:
        return Text(text.strip(), self.path, self.line)

    def numbers(self, what: str, count: int | None = None) -> list[float]:
        """They may be in Fortran's notation, in brackets, and parted by spaces or commas."""
        words = re.findall(r"[^\s,;\"'()\[\]<>]+", self.text)
        if count not in (None, len(words)) or not all(map(NUMBER.fullmatch, words)):
            self.refuse(f"expected {what}, not {self.text[:60]!r}")
        values = [float(word.lower().replace("d", "e")) for word in words]
        if not all(map(math.isfinite, values)):
            self.refuse(f"{self.text[:60]!r} is too large")
        return values

    def number(self, what: str) -> float:
        return self.numbers(what, 1)[0]

    def amounts(self, what: str, count: int) -> list[float]:
        values = self.numbers(what, count)
        if any(value < 0 for value in values):
            self.refuse(f"{what} cannot be negative: {self.text[:60]!r}")
        return values

    def amount(self, what: str) -> float:
        return self.amounts(what, 1)[0]

    def positive(self, what: str) -> float:
        return self.amount(what) or self.refuse(f"{what} must be above 0")

    def file(self) -> Path:
        """The file that it names, perhaps as Windows does."""
        return self.path.parent / self.text.strip("\"'").replace("\\", "/")


def visible_files(folder: Path, pattern: str) -> list[Path]:
    """Without the ._ files that macOS leaves beside each file on a foreign disk."""
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("._"))


def read_text(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file")
    with path.open("rb") as file:
        refuse_utf16(path, file.read(2))
    return path.read_text(encoding="utf-8-sig", errors="replace")


def read_lines(path: Path) -> list[Text]:
    """Those that hold more than a # comment."""
    lines = (line.partition("#")[0].strip() for line in read_text(path).split("\n"))
    return [Text(line, path, number) for number, line in enumerate(lines, 1) if line]
