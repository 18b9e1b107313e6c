"""The values in a report or a reference. The tools must work without the programs, so both read
them by the rules in reference_rules.json."""

import math
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from .migration import names_it_may_lack
from .tool import RULES, InputError, Json, blaming, read_json

NOTES = RULES["notes"]


@dataclass
class Entry:
    """Where a quantity stands in a file: `group[key]`, a number or an object with a "value"."""

    name: str
    group: Json
    key: str

    @property
    def stated(self) -> Json:
        entry = self.group[self.key]
        return entry if isinstance(entry, dict) else {"value": entry}

    def set(self, value: float) -> None:
        has_notes = isinstance(self.group[self.key], dict)
        self.group[self.key] = self.stated | {"value": value} if has_notes else value


@dataclass
class Quantity:
    name: str
    value: float
    relative: float = RULES["default_tolerances"]["rel_tol"]
    absolute: float = RULES["default_tolerances"]["abs_tol"]


@dataclass
class Values:
    path: Path
    measured: list[Quantity]  # the steps, the time, and all in "results"
    beside: list[Quantity] = field(default_factory=list)  # the other quantities
    stated_checksum: object = None
    has_checksum: bool = False
    is_run: bool = True  # otherwise a plain reference, which may leave quantities out
    has_results: bool = True
    may_lack: str = ""  # a pattern of the results that its release did not have

    def checksum(self) -> str:
        if not self.has_checksum:
            raise InputError(f"{self.path}: the bits cannot be compared: it has no run's checksum")
        digits = self.stated_checksum
        if not isinstance(digits, str) or not re.fullmatch("[0-9a-fA-F]{16}", digits):
            raise InputError(f"{self.path}: 'checksum' must be 16 hexadecimal digits in quotes")
        return digits.lower()


def entries_in(group: Json, prefix: str = "", skipped: Iterable[str] = ()) -> Iterator[Entry]:
    """Nested quantities, by their dotted names."""
    for key, entry in group.items():
        if key in skipped:
            continue
        if isinstance(entry, dict) and entry and isinstance(entry.get("value", {}), dict):
            yield from entries_in(entry, f"{prefix}{key}.")
        else:
            yield Entry(prefix + key, group, key)


def flattened(group: Json) -> Json:
    return {entry.name: entry.group[entry.key] for entry in entries_in(group)}


def entries_of(path: Path, content: Json) -> tuple[list[Entry], list[Entry]]:
    """Those in "results", and those beside it."""
    results = content.get("results", {})
    if not isinstance(results, dict):
        raise InputError(f"{path}: 'results' must be an object")
    described = (*NOTES, "results", *(RULES["notes_of_a_report"] if "schema" in content else ()))
    return list(entries_in(results)), list(entries_in(content, skipped=described))


def is_finite(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def suggestion(word: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean {name!r}?" for name in get_close_matches(word, list(known), 1))


def quantity_of(path: Path, entry: Entry, content: Json) -> Quantity:
    name, stated = entry.name, entry.stated
    for key in stated:
        if key not in RULES["keys_of_a_quantity"]:
            hint = suggestion(key, RULES["keys_of_a_quantity"])
            raise InputError(f"{path}: unknown key {key!r} in {name!r}{hint}")

    def tolerance(key: str) -> float:
        given: Any = stated.get(key, content.get(key, RULES["default_tolerances"][key]))
        if not is_finite(given) or given < 0:
            raise InputError(f"{path}: {key!r} must be a number of at least 0, not {given!r:.40}")
        return float(given)

    value = stated.get("value", "")
    if value is None and "schema" in content:  # a report has null where a result was not finite
        value = math.nan
    if not is_finite(value) and not (isinstance(value, float) and math.isnan(value)):
        raise InputError(f"{path}: {name!r} must be a finite number{suggestion(name, NOTES)}")
    return Quantity(name, float(value), tolerance("rel_tol"), tolerance("abs_tol"))


def read_values(path: Path) -> Values:
    content = read_json(path)
    is_report = "schema" in content
    if not is_report and path.stat().st_size > RULES["most_bytes"]:
        limit = RULES["most_bytes"] >> 20
        raise InputError(f"{path}: the file is longer than the limit of {limit} MiB")
    results, beside = entries_of(path, content)
    clock = [entry for entry in beside if entry.name in ("steps", "time")]
    with blaming(path, "'samples' is not the list of an ensemble"):
        for index, sample in enumerate(content.get("samples", []) if is_report else []):
            results += entries_in(sample["results"], f"samples.{index}.")
    return Values(
        path,
        [quantity_of(path, entry, content) for entry in clock + results],
        [quantity_of(path, entry, content) for entry in beside if entry not in clock],
        content.get("checksum"),
        has_checksum="checksum" in content,
        is_run=is_report,
        has_results="results" in content,
        may_lack=names_it_may_lack(path, content["schema"]) if is_report else "",
    )
