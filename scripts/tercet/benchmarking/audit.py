"""Whether a result is valid, and whether it is official. docs/run-rules.md says what those mean."""

from __future__ import annotations

import hashlib
import json
import math
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..folders import REFERENCES
from ..reference import entries_of, quantity_of
from ..tool import RELEASE, Json, blaming, read_json
from ..workloads import HEADLINE_WORKLOADS, WORKLOADS, Workload, work_per_second
from .problems import LEAST_REPEATS, PROBLEMS, Problem
from .results import NOT_RESULTS, failures_of, headline_scores, label_of

RATED_BY_WORK = {workload.name for workload in WORKLOADS if workload.score is work_per_second}


def hash_of_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def seal_of(result: Json) -> str:
    """It shows a slip of an editor. It is no signature, since anyone can make it again."""
    content = {key: value for key, value in result.items() if key not in ("seal", "file")}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def differ(stated: float, found: float) -> bool:
    return not math.isclose(stated, found, rel_tol=1e-9)


def figures_of(runs: list[Json]) -> Json:
    """A row's, from its timed runs. Of the middle two, the slower is the median."""
    scores = sorted(run["score"] for run in runs)
    return {
        "score": statistics.median_low(scores),
        "least": scores[0],
        "most": scores[-1],
        "solution_seconds": statistics.median_high(
            run["setup_seconds"] + run["step_seconds"] for run in runs
        ),
    }


def faults_of_row(row: Json) -> Iterator[str]:
    runs = row.get("runs", [])
    if not row["least"] <= row["score"] <= row["most"]:
        yield "its score lies outside its spread"
    rated = (
        [row, *runs] if row["workload"] in RATED_BY_WORK and not row.get("is_timed_apart") else []
    )
    if any(differ(run["score"], work_per_second(row | run)) for run in rated):
        yield "a score is inconsistent with its work, steps and seconds"
    if runs and any(differ(row[key], value) for key, value in figures_of(runs).items()):
        yield "its figures are inconsistent with those of its runs"
    if any(run["checksum"] != row["checksum"] for run in runs):
        yield "its runs' checksums differ"
    if any(run["setup_seconds"] + run["step_seconds"] > run["wall_seconds"] for run in runs):
        yield "a run's own times are longer than it lasted"
    if "burn_in" in row and (
        row["burn_in"]["mismatches"] or row["burn_in"].get("corrupting_links")
    ):
        yield "it passed with wrong bits"
    for check in row.get("checks", []) + row.get("first_check", []):
        value, expected = check["value"], check["expected"]
        if value != expected and (
            isinstance(value, str) or not abs(value - expected) <= check["tolerance"]
        ):
            yield f"{check['name']} is {value}, and should be {expected}"


def inconsistencies(result: Json) -> Iterator[str]:
    """Of the rows that passed."""
    for row in result["rows"]:
        if row["verdict"] == "passed":
            yield from (f"{label_of(row)}: {fault}" for fault in faults_of_row(row))


def departures(row: Json, problem: Problem, workload: Workload) -> Iterator[str]:
    """From the published problem and its answer."""
    shape, steps = problem.size_for(workload)
    if (row["tiles"], row["steps"], row["work"]) != (
        list(shape),
        steps,
        workload.tile_work * math.prod(shape),
    ):
        yield f"its size or steps are not those of {problem.name}"
    if row["deck_sha256"] != hash_of_file(workload.deck_path):
        yield "its deck is not this release's"
    command = row["command"]
    deck = max((k for k, word in enumerate(command) if Path(word).name == workload.deck), default=0)
    settings = " ".join(workload.arguments(shape, steps)[1:])
    if not re.fullmatch(
        rf"{re.escape(settings)} --backend \w+( --device \d+)?", " ".join(command[deck + 1 :])
    ):
        yield "its command is not that of the problem"
    path = problem.reference_path(REFERENCES, workload)
    published, values = read_json(path), {check["name"]: check for check in row["checks"]}
    for entry in entries_of(path, published)[1]:
        right, check = quantity_of(path, entry, published), values.get(entry.name)
        tolerance = right.absolute + right.relative * abs(right.value)
        if not check or check["expected"] != right.value or differ(check["tolerance"], tolerance):
            yield f"{entry.name} was not held to its published value and tolerance"
    is_held = published.get("checksum_needs", {}).items() <= row["traits"].items()
    if is_held and row["checksum"] != published.get("checksum", row["checksum"]):
        yield f"its checksum is not the published {published['checksum']}"


def faults_of(result: Json) -> Iterator[str]:
    yield from failures_of(result)
    yield from inconsistencies(result)
    if "options" not in result:
        yield "it is from an earlier release, which did not keep what an audit needs"
        return
    if result["cut_short"]:
        yield f"it was cut short by {result['cut_short']}"
    yield from (
        f"its checks were loosened by {option}" for option in loosened_by(result["options"])
    )
    if result["scores"] != headline_scores(result["rows"]):
        yield "its headline is inconsistent with its rows"
    rows = [row for row in result["rows"] if row["verdict"] == "passed"]
    if len(result["rows"]) != result["planned_rows"]:
        yield f"it has {len(result['rows'])} of its {result['planned_rows']} rows"
    for row in rows:
        if "burn_in" not in row and len(row["runs"]) != result["repeats"]:
            yield f"{label_of(row)}: it has {len(row['runs'])} of its {result['repeats']} runs"
    if (
        sum(run["wall_seconds"] for row in rows for run in row.get("runs", []))
        > result["wall_seconds"]
    ):
        yield "its runs are longer than the whole benchmark"
    if {row.get("problem") for row in rows} - {result["problem"]}:
        yield "its rows are of another problem"
    elif result["problem"] and result["release"] == RELEASE:
        for row in rows:
            workload = next(w for w in WORKLOADS if w.name == row["workload"])
            found = departures(row, PROBLEMS[result["problem"]], workload)
            yield from (f"{label_of(row)}: {fault}" for fault in found)


def loosened_by(options: Json) -> list[str]:
    words = [f"--allow {code}" for code in options.get("allow", [])]
    if options.get("references"):
        words.append(f"--references {options['references']}")
    if (options.get("slow_limit") or 0) > 10:
        words.append(f"--slow-limit {options['slow_limit']:g}")
    return words


def broken_rules(result: Json) -> Iterator[str]:
    if not result.get("problem"):
        yield "it is of no official problem"
        return
    rows = result["rows"]
    if result["release"] != RELEASE:
        yield f"it is of release {result['release']}, and this tool has the problems of {RELEASE}"
    if sorted(row["workload"] for row in rows) != sorted(w.name for w in HEADLINE_WORKLOADS):
        yield "it needs each of the three apps once"
    if len({(row["device"], row["ranks"]) for row in rows}) > 1:
        yield "its apps ran on different devices or ranks"
    if result["repeats"] < LEAST_REPEATS:
        yield f"it has fewer than {LEAST_REPEATS} repeats"
    builds = [row["build"] for row in rows if "build" in row]
    if any(not re.fullmatch("[0-9a-f]{64}", row.get("program_sha256", "")) for row in rows):
        yield "a program's hash is missing"
    if result["diff"] is None and any(build["commit"].endswith("-dirty") for build in builds):
        yield "the source was changed, so it needs the optimised class: give --diff"


@dataclass
class Standing:
    faults: list[str]  # which make it invalid
    broken_rules: list[str]
    run_class: str

    @classmethod
    def of(cls, result: Json) -> Standing:
        run_class = "base" if result.get("diff") is None else "optimised"
        return cls(list(faults_of(result)), list(broken_rules(result)), run_class)

    def claims(self) -> Json:
        is_official = not self.faults and not self.broken_rules
        return {"valid": not self.faults, "official": is_official, "class": self.run_class}

    def lines(self) -> list[str]:
        if self.faults:
            return ["NOT VALID", *self.faults]
        if self.broken_rules:
            return ["Valid, but not official", *self.broken_rules]
        return [f"Valid and official, in the {self.run_class} class"]


def validate(result: Json) -> bool:
    """Prints the standing of a stored result. One of an official problem must be official."""
    with blaming(Path(result["file"]), NOT_RESULTS):
        standing = Standing.of(result)
        if "options" in result and not standing.faults:
            if any(result[key] != claim for key, claim in standing.claims().items()):
                standing.faults.append("it claims another standing than it has")
            if result["seal"] != seal_of(result):
                standing.faults.append("it was edited after it was written")
    print(f"{result['file']}: " + "\n  ".join(standing.lines()))
    return not standing.faults and not (result["problem"] and standing.broken_rules)
