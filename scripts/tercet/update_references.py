"""Runs the decks whose references hold regression values, and rewrites those values.

Values that name another source are left as they are.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from .benchmarking.options import parse_options
from .benchmarking.problems import PROBLEMS
from .benchmarking.references import References
from .folders import PROGRAMS, REFERENCES, ROOT, prepare_programs
from .reference import entries_of, flattened, is_finite
from .tool import InputError, Json, read_json, write_text
from .workloads import HEADLINE_WORKLOADS


def results_of(app: str, arguments: list[str]) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(PROGRAMS / f"tercet-{app}"), *arguments, "--quiet", "--json", "report.json"]
        if subprocess.run(command, cwd=folder).returncode not in (0, 1):
            raise InputError(f"{arguments[0]} did not run")
        report = read_json(Path(folder, "report.json"))
    results = flattened(report["results"])
    for name in (name for name, value in results.items() if not is_finite(value)):
        raise InputError(f"{arguments[0]}: {name} is not finite")
    return {key: report[key] for key in ("steps", "time", "checksum", "traits")} | results


def predicted(app: str, name: str, tiles: References) -> Json:
    """For a problem that is too large to run here, from runs of a few tiles."""
    workload = next(w for w in HEADLINE_WORKLOADS if w.app == app)
    reference = tiles.of(workload, *PROBLEMS[name].size_for(workload)) or {}
    return {e.name: e.stated["value"] for e in entries_of(workload.deck_path, reference)[1]}


def command_of(path: Path) -> tuple[str, list[str]]:
    if path.parent.name == "problems":
        name, app = path.stem.split("_")
        workload = next(w for w in HEADLINE_WORKLOADS if w.app == app)
        return app, workload.arguments(*PROBLEMS[name].size_for(workload))
    app = path.parent.name
    deck = path.with_suffix(".in" if app == "hydro" else ".toml").name
    return app, [str(ROOT / "inputs" / app / deck)]


def update(path: Path, reference: Json, tiles: References) -> None:
    app, arguments = command_of(path)
    if path.parent.name == "problems" and "checksum" not in reference:
        results = predicted(app, path.stem.split("_")[0], tiles)
    else:
        results = results_of(app, [*arguments, "--backend=cpu"])
    inside, beside = entries_of(path, reference)
    for entry in inside + beside:
        if entry.name not in results:
            raise InputError(f"{path}: {arguments[0]} has no result {entry.name!r}")
        if "source" not in entry.stated:
            entry.set(results[entry.name])
    if "checksum" in reference:
        reference["checksum"] = results["checksum"]
    if "checksum" in reference.get("single", {}):
        in_single = results_of(app, [*arguments, "--backend=cpu", "--precision=single"])
        reference["single"]["checksum"] = in_single["checksum"]
    for name in reference.get("checksum_needs", {}):
        reference["checksum_needs"][name] = results["traits"][name]
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in reference.items()]
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="update-references", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("files", type=Path, nargs="*", help="default: all of reference_outputs/")
    files = parser.parse_args().files
    prepare_programs()
    with tempfile.TemporaryDirectory() as folder:
        tiles = References(parse_options(None, [f"--output-dir={folder}"]))
        # The problems come last, since they build on the others.
        every = sorted(REFERENCES.glob("*/*.json"), key=lambda p: (p.parent.name == "problems", p))
        for path in files or every:
            reference = read_json(path)
            if str(reference.get("source")).startswith("Regression values"):
                print(path, flush=True)
                update(path.resolve(), reference, tiles)
    return 0
