"""Results side by side: a column for each device of each file, and a line for each run."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..tool import InputError, Json, blaming
from ..workloads import WORKLOADS
from .audit import inconsistencies, loosened_by
from .results import NOT_RESULTS, build_of, headline_scores, label_of, name_of_score, run_of

BITS_DEPEND_ON = {workload.name: workload.bits_depend_on for workload in WORKLOADS}
# What a pair of rows may differ in, by the key of a row with its file's facts.
MARKS = {
    "deck": "deck",
    "work": "size",
    "steps": "steps",
    "threads": "threads",
    "commit": "commit",
    "flags": "flags",
    "traits": "traits",
    "fill": "options",
    "seconds": "options",
    "burn_in_seconds": "options",
}


@dataclass(frozen=True)
class Change:
    text: str = ""
    is_worse: bool = False


def has_other_bits(row: Json, base: Json) -> bool:
    """Where one problem and release must give the same. Early results name only their commit."""
    same = ["release", "deck", "tiles", "steps"] + ["commit"] * (not row["release"])
    traits = BITS_DEPEND_ON.get(row["workload"], ())
    if traits and not ("traits" in row and "traits" in base):
        same.append("device")
    elif any(row["traits"][name] != base["traits"][name] for name in traits):
        return False
    return (
        all(row.get(key) == base.get(key) for key in same) and row["checksum"] != base["checksum"]
    )


def is_slower(own: Json, base: Json) -> bool:
    """By over 5% with spreads that do not overlap, or by over 25%."""
    ratio = own["score"] / base["score"]
    return bool(ratio < 0.75 or (ratio < 0.95 and own["most"] < base["least"]))


def solution_rate(row: Json) -> Json:
    rates = [1 / (run["setup_seconds"] + run["step_seconds"]) for run in row["runs"]]
    return {"score": 1 / row["solution_seconds"], "least": min(rates), "most": max(rates)}


def change_between(row: Json, base: Json) -> Change:
    ratio = row["score"] / base["score"]
    faults, marks = ["SLOWER"] * is_slower(row, base), {}
    if "problem" in row and not faults and is_slower(solution_rate(row), solution_rate(base)):
        faults.append(
            f"SLOWER TO SOLUTION by {row['solution_seconds'] / base['solution_seconds']:.2f}x"
        )
    if "workload" in row:
        faults += ["OTHER CHECKSUM"] * has_other_bits(row, base)
        faults += ["SMALLER PROBLEM"] * (row["work"] < base["work"])
        marks = {f"other {name}": 0 for key, name in MARKS.items() if row.get(key) != base.get(key)}
    return Change(", ".join([f"{ratio:.2f}x", *faults, *marks]), bool(faults))


@dataclass
class Column:
    file: str
    device: str
    rows: dict[str, Json]  # by run, with the headline scores first
    base: Column | None = None

    def change(self, run: str) -> Change:
        if not self.base:
            return Change()
        row, base = self.rows.get(run), self.base.rows.get(run)
        has_base = base is not None and base["verdict"] == "passed"
        if not row:
            return (
                Change("MISSING", True)
                if has_base and self.base.device == self.device
                else Change()
            )
        if row["verdict"] != "passed":
            return Change(row["verdict"].upper(), True)
        with blaming(Path(self.file), NOT_RESULTS):
            return change_between(row, base) if base and has_base else Change("no pair")

    def changes(self) -> dict[str, Change]:
        runs = (self.base.rows if self.base else {}) | self.rows
        return {run: change for run in runs if (change := self.change(run)).text}


def columns_of_file(result: Json) -> list[Column]:
    with blaming(Path(result["file"]), NOT_RESULTS):
        keys = ("release", "fill", "seconds", "burn_in_seconds")
        facts = {key: result.get(key) for key in keys} | build_of(result)
        by_device: dict[str, dict[str, Json]] = {row["device"]: {} for row in result["rows"]}
        for score in headline_scores(result["rows"]):
            by_device[score["device"]][name_of_score(score)] = score | {"verdict": "passed"}
        for row in result["rows"]:
            by_device[row["device"]][run_of(row)] = facts | row
    return [Column(result["file"], device, rows) for device, rows in by_device.items()]


def columns_of(results: list[Json]) -> list[Column]:
    """Each is held against the same device of the first file, or else against the first column."""
    columns: list[Column] = []
    first_file: dict[str, Column] = {}
    for result in results:
        own = columns_of_file(result)
        for column in own:
            column.base = first_file.get(column.device, columns[0] if columns else None)
            columns.append(column)
        if result is results[0]:
            first_file = {column.device: column for column in own}
    return columns


def runs_of(columns: list[Column]) -> list[str]:
    is_workload = {run: "workload" in row for c in columns for run, row in c.rows.items()}
    return sorted(is_workload, key=is_workload.__getitem__)


def print_changes(results: list[Json]) -> None:
    for column in columns_of(results):
        if column.base:
            print(f"{column.file}, {column.device}, over {column.base.file}, {column.base.device}:")
            for run, change in column.changes().items():
                print(f"  {run:<44} {change.text}")


def laggards_in(row: Json, allowed: Container[str]) -> Iterator[str]:
    """A rank at half of the median is slow whatever limit its burn-in had."""
    found = row.get("burn_in", {})
    is_slow = found.get("slow_ranks") or found.get("sinking_ranks")
    if "slow-rank" not in allowed and found and (is_slow or row["least"] < row["score"] / 2):
        yield "a rank is slow"
    if "slow-link" not in allowed and found.get("slow_links"):
        yield "a link is slow"


def objections_to(result: Json, first: Json, allowed: Container[str]) -> Iterator[str]:
    """One device that is slower than another is no slowdown."""
    bases = {column.device: column for column in columns_of_file(first)}
    own = {column.device: column for column in columns_of_file(result)}
    for device, column in ({d: Column(result["file"], d, {}) for d in bases} | own).items():
        column.base = bases.get(device, Column(first["file"], device, {}))
        changes = column.changes().items()
        yield from (f"{device}, {run}: {change.text}" for run, change in changes if change.is_worse)
    for row in (row for row in result["rows"] if row["verdict"] == "passed"):
        yield from (f"{label_of(row)}: {cause}" for cause in laggards_in(row, allowed))
    if result.get("cut_short"):
        yield f"it was cut short by {result['cut_short']}"
    known = loosened_by(first.get("options", {}))
    for words in loosened_by(result.get("options", {})):
        if words not in known and not words.startswith("--allow"):
            yield f"its checks were loosened by {words}"


def objections(results: list[Json], allowed: Container[str]) -> list[str]:
    """All that fails the gate."""
    lines = []
    for result in results:
        with blaming(Path(result["file"]), NOT_RESULTS):
            found = list(inconsistencies(result))
            if result is not results[0]:
                found += objections_to(result, results[0], allowed)
        lines += [f"{result['file']}: {line}" for line in found]
    return lines


def require_pairs(results: list[Json]) -> None:
    """A file that shares no verified row with the first could never be found slower."""
    verified = {label_of(row) for row in results[0]["rows"] if row["verdict"] == "passed"}
    for result in results[1:]:
        if not verified & {label_of(row) for row in result["rows"]}:
            missing = f"; it lacks {', '.join(sorted(verified))}" if verified else ""
            raise InputError(
                f"{result['file']}: no row pairs up with a verified one of {results[0]['file']},"
                f" so --fail-on-slowdown has nothing to judge{missing}"
            )
