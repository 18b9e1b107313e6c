"""Results side by side: a column for each device of each file, and a line for each run."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..tool import InputError, Json, blaming
from .results import NOT_RESULTS, headline_scores, label_of, name_of_score, run_of


@dataclass(frozen=True)
class Change:
    text: str = ""
    is_worse: bool = False


@dataclass
class Column:
    file: str
    device: str
    rows: dict[str, Json]  # by run, with the headline scores first
    base: Column | None = None

    def change(self, run: str) -> Change:
        """Worse is failed, or over 5% slower with spreads that do not overlap."""
        row = self.rows.get(run)
        if not self.base or not row:
            return Change()
        if row["verdict"] != "passed":
            return Change("failed", True)
        base = self.base.rows.get(run)
        if not base or base["verdict"] != "passed":
            return Change("no pair")
        ratio = row["score"] / base["score"]
        is_slower = ratio < 0.95 and row["most"] < base["least"]
        has_other_deck = "deck" in row and "deck" in base and row["deck"] != base["deck"]
        notes = ", SLOWER" * is_slower + ", other deck" * has_other_deck
        return Change(f"{ratio:.2f}x{notes}", is_slower)


def columns_of_file(result: Json) -> list[Column]:
    by_device: dict[str, dict[str, Json]] = {row["device"]: {} for row in result["rows"]}
    for score in headline_scores(result["rows"]):
        by_device[score["device"]][name_of_score(score)] = score | {"verdict": "passed"}
    for row in result["rows"]:
        by_device[row["device"]][run_of(row)] = row
    return [Column(result["file"], device, rows) for device, rows in by_device.items()]


def columns_of(results: list[Json]) -> list[Column]:
    """Each is held against the same device of the first file, or else against the first column."""
    columns: list[Column] = []
    first_file: dict[str, Column] = {}
    for result in results:
        with blaming(Path(result["file"]), NOT_RESULTS):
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
            for run in column.rows:
                print(f"  {run:<44} {column.change(run).text}")


def has_slowdown(results: list[Json]) -> bool:
    """In a later file. One device that is slower than another is no slowdown."""
    later = columns_of(results)[len(columns_of_file(results[0])) :]
    return any(
        row["verdict"] != "passed"
        or (column.base and column.base.device == column.device and column.change(run).is_worse)
        for column in later
        for run, row in column.rows.items()
    )


def require_pairs(results: list[Json]) -> None:
    """A file that shares no verified row with the first could never be found slower."""
    verified = {label_of(row) for row in results[0]["rows"] if row["verdict"] == "passed"}
    for result in results[1:]:
        if not verified & {label_of(row) for row in result["rows"]}:
            raise InputError(
                f"{result['file']}: no row pairs up with a verified one of {results[0]['file']},"
                " so --fail-on-slowdown has nothing to judge"
            )
