"""The values in a report or a reference. The tools must work without the programs, so both read
them by the rules in reference_rules.json."""

import math
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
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
    single_relative: float = RULES["single_between_runs"]["rel_tol"]
    single_absolute: float = 0

    def in_single(self) -> "Quantity":
        relative = max(self.relative, self.single_relative)
        return replace(self, relative=relative, absolute=max(self.absolute, self.single_absolute))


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
    precision: str = "double"
    has_single: bool = True  # tolerances for single precision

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


def precision_in(path: Path, facts: Json) -> str:
    """Of a report or a field file: double, single, or mixed if a restart changed it."""
    stated = str(facts.get("precision", "double"))
    if stated not in ("double", "single"):
        raise InputError(f"{path}: 'precision' must be double or single")
    return "mixed" if facts.get("mixed_precision") == 1 else stated


def checked(path: Path, name: str, group: object, rule: str) -> Json:
    if not isinstance(group, dict):
        raise InputError(f"{path}: {name!r} must be an object")
    for key in (key for key in group if key not in RULES[rule]):
        raise InputError(f"{path}: unknown key {key!r} in {name!r}{suggestion(key, RULES[rule])}")
    return group


def single_in(path: Path, content: Json) -> Json:
    """The file's tolerances for single precision. Empty if it has none."""
    if "single" not in content:
        return RULES["single_between_runs"] if "schema" in content else {}
    single = checked(path, "single", content["single"], "keys_of_single")
    if not isinstance(single.get("reason"), str) or not single["reason"].strip():
        raise InputError(f"{path}: 'single' needs a 'reason' for its tolerances")
    return single


def quantity_of(path: Path, entry: Entry, content: Json) -> Quantity:
    name, stated = entry.name, checked(path, entry.name, entry.stated, "keys_of_a_quantity")
    single = single_in(path, content)
    own = checked(path, f"{name}.single", stated.get("single", {}), "keys_of_single")
    if "single" in stated and not single:
        raise InputError(
            f"{path}: {name!r} has 'single', so the file needs one too, with the 'reason'"
        )

    def tolerances(*groups: Json) -> list[float]:
        """The relative and the absolute one, each from the last group that has it."""
        found = {"rel_tol": 0.0, "abs_tol": 0.0}
        for key, given in ((key, group[key]) for group in groups for key in found if key in group):
            if not is_finite(given) or given < 0:
                raise InputError(
                    f"{path}: {key!r} must be a number of at least 0, not {given!r:.40}"
                )
            found[key] = float(given)
        return list(found.values())

    limits = tolerances(RULES["default_tolerances"], content, stated) + tolerances(single, own)
    if name == RULES["exact"]:
        limits = tolerances() + tolerances(own)

    value = stated.get("value", "")
    if value is None and "schema" in content:  # a report has null where a result was not finite
        value = math.nan
    if not is_finite(value) and not (isinstance(value, float) and math.isnan(value)):
        raise InputError(f"{path}: {name!r} must be a finite number{suggestion(name, NOTES)}")
    return Quantity(name, float(value), *limits)


def sized_by_kind(quantities: list[Quantity]) -> list[Quantity]:
    """Between precisions, a result is as exact as the largest of its kind, and a share as 1."""
    kinds = [re.sub(RULES["not_in_a_kind"], "", quantity.name) for quantity in quantities]
    sizes = {kind: float(bool(re.search(RULES["kinds_that_are_shares"], kind))) for kind in kinds}
    for kind, quantity in zip(kinds, quantities):
        sizes[kind] = max(sizes[kind], abs(quantity.value))
    return [
        replace(own, single_absolute=own.single_relative * (sizes[kind] - abs(own.value)))
        for kind, own in zip(kinds, quantities)
    ]


def read_values(path: Path) -> Values:
    content = read_json(path)
    is_report = "schema" in content
    if is_report and "rows" in content:
        raise InputError(
            f"{path}: these are results of the benchmark: tercet-benchmark compares those"
        )
    if not is_report and path.stat().st_size > RULES["most_bytes"]:
        limit = RULES["most_bytes"] >> 20
        raise InputError(f"{path}: the file is longer than the limit of {limit} MiB")
    results, beside = entries_of(path, content)
    clock = [entry for entry in beside if entry.name in ("steps", "time")]
    with blaming(path, "'samples' is not the list of an ensemble"):
        for index, sample in enumerate(content.get("samples", []) if is_report else []):
            results += entries_in(sample["results"], f"samples.{index}.")
    measured = [quantity_of(path, entry, content) for entry in clock + results]
    return Values(
        path,
        sized_by_kind(measured) if is_report and "single" not in content else measured,
        [quantity_of(path, entry, content) for entry in beside if entry not in clock],
        content.get("checksum"),
        has_checksum="checksum" in content,
        is_run=is_report,
        has_results="results" in content,
        may_lack=names_it_may_lack(path, content["schema"]) if is_report else "",
        precision=precision_in(path, content) if is_report else "double",
        has_single=bool(single_in(path, content)),
    )
