"""A results.json of the benchmark: its rows' names, its headline scores, and its CSV."""

from __future__ import annotations

import csv
import math
import statistics
from pathlib import Path

from ..migration import upgrade_results
from ..reference import is_finite
from ..tool import InputError, Json, blaming, read_json, replacing
from ..workloads import HEADLINE_WORKLOADS

NOT_RESULTS = "this is not a results.json of the benchmark"
SCORE_UNIT = "million updates/s"
COLUMNS = [
    *("device", "workload", "study", "copies", "ranks", "verdict", "score", "least", "most"),
    *("unit", "joules", "failure", "cpu_joules", "gpu_joules", "host", "date", "commit"),
    *("checksum", "work", "steps", "step_seconds", "note", "precision", "speedup", "error"),
    *("efficiency", "solution_seconds", "problem", "cut_short", "loosened"),
]


def on_ranks(ranks: int) -> str:
    return f"on {ranks} rank{'' if ranks == 1 else 's'}"


def is_in_single(row: Json) -> bool:
    return row.get("precision") == "single"


def workload_of(row: Json) -> str:
    return f"{row['workload']}{' in single' * is_in_single(row)}"


def peak_for(row: Json, roof: Json) -> float:
    return float(roof[f"{'single_' * is_in_single(row)}peak_gflop_per_second"])


def describe_roof(roof: Json) -> str:
    single = roof.get("single_peak_gflop_per_second")
    text = f"{roof['gb_per_second']:.0f} GB/s, {roof['peak_gflop_per_second']:.0f} GFLOP/s"
    return f"{text} in double and {single:.0f} in single" if single else text


def run_of(row: Json) -> str:
    """A name that is the same on any device. Comparisons pair rows by it."""
    detail = {"single": "", "sweep": f", size {row['copies']}"}
    kind = row.get("problem", row["study"])
    study = detail.get(row["study"], f", {kind} {on_ranks(row['ranks'])}")
    return f"{workload_of(row)}{study}"


def label_of(row: Json) -> str:
    return f"{row['device']}, {run_of(row)}"


def build_of(result: Json) -> Json:
    return next((device["build"] for device in result["devices"] if "build" in device), {})


def failures_of(result: Json) -> list[str]:
    roofs = [f"{d['label']}, roof: {d['failure']}" for d in result["devices"] if "failure" in d]
    failed = (row for row in result["rows"] if row["verdict"] == "failed")
    return roofs + [f"{label_of(row)}: {row['failure']}" for row in failed]


def hosts_to_drain(result: Json) -> list[str]:
    return sorted({host for row in result["rows"] for host in row.get("drain", [])})


def efficiency_of(row: Json, rows: list[Json]) -> float | None:
    """Its rate for each rank, over that of the first run of its scaling study."""
    if row["study"] not in ("strong", "weak") or row["verdict"] != "passed":
        return None
    same = ("device", "workload", "precision", "study", "verdict")
    first = next(other for other in rows if all(other.get(key) == row.get(key) for key in same))
    return float(row["score"] / row["ranks"] / (first["score"] / first["ranks"]))


def headline_scores(rows: list[Json]) -> list[Json]:
    """The geometric mean of one workload of each app, in double: for a device, job or problem."""
    names = {workload.name for workload in HEADLINE_WORKLOADS}
    groups: dict[tuple[str, str, int], dict[str, Json]] = {}
    for row in rows:
        kind = row.get("problem") or {"single": "device", "weak": "job"}.get(row["study"])
        if (
            kind
            and row["workload"] in names
            and row["verdict"] == "passed"
            and not is_in_single(row)
        ):
            groups.setdefault((row["device"], kind, row["ranks"]), {})[row["workload"]] = row
    scores = []
    for (device, kind, ranks), group in groups.items():
        if group.keys() == names:
            score: Json = {"device": device, "kind": kind, "ranks": ranks, "unit": SCORE_UNIT}
            for key in ("score", "least", "most"):
                mean = statistics.geometric_mean(row[key] for row in group.values())
                score[key] = float(f"{mean:.10g}")  # so that an audit on any machine finds the same
            if kind not in ("device", "job"):
                score["solution_seconds"] = math.fsum(
                    row["solution_seconds"] for row in group.values()
                )
            scores.append(score)
    return scores


def name_of_score(score: Json) -> str:
    where = "" if score["kind"] == "device" else f" {on_ranks(score['ranks'])}"
    return f"{score['kind']} score{where}"


def as_text(value: object) -> object:
    """A spreadsheet would take text with such a start for a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def write_csv(path: Path, result: Json) -> None:
    shared = {
        "host": result["host"]["name"],
        "date": result["date"],
        "commit": build_of(result).get("commit"),
        "cut_short": result["cut_short"],
        "loosened": " ".join(result["loosened"]),
    }
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for row in result["rows"]:
            writer.writerow(as_text(row.get(key, shared.get(key))) for key in COLUMNS)


def read_results(path: Path) -> Json:
    """Of a file, or of the folder that holds it."""
    path = path / "results.json" if path.is_dir() else path
    results = read_json(path)
    with blaming(path, NOT_RESULTS):
        upgrade_results(path, results)
        for row in results["rows"]:
            label, _unit, score = label_of(row), row["unit"], row["score"]
            speeds = [score, row["least"], row["most"]] if row["verdict"] == "passed" else []
            if not all(is_finite(speed) and speed > 0 for speed in speeds):
                raise InputError(f"{path}: the score and spread of {label} must be numbers above 0")
    return results | {"file": str(path)}
