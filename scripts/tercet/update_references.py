"""Runs the decks whose references hold regression values, and rewrites those values.

Values that name another source are left as they are.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from .folders import PROGRAMS, ROOT, prepare_programs
from .reference import entries_of, flattened, is_finite
from .tool import InputError, Json, read_json, write_text

REFERENCES = ROOT / "reference_outputs"


def results_of(app: str, arguments: list[str]) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(PROGRAMS / f"tercet-{app}"), *arguments, "--quiet", "--json", "report.json"]
        if subprocess.run(command, cwd=folder).returncode not in (0, 1):
            raise InputError(f"{arguments[0]} did not run")
        report = read_json(Path(folder, "report.json"))
    results = flattened(report["results"])
    for name in (name for name, value in results.items() if not is_finite(value)):
        raise InputError(f"{arguments[0]}: {name} is not finite")
    return {key: report[key] for key in ("steps", "time", "checksum")} | results


def update(path: Path, reference: Json) -> None:
    app = path.parent.name
    deck = ROOT / "inputs" / app / path.with_suffix(".in" if app == "hydro" else ".toml").name
    results = results_of(app, [str(deck)])
    inside, beside = entries_of(path, reference)
    for entry in inside + beside:
        if entry.name not in results:
            raise InputError(f"{path}: {deck} has no result {entry.name!r}")
        if "source" not in entry.stated:
            entry.set(results[entry.name])
    if "checksum" in reference:
        reference["checksum"] = results["checksum"]
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in reference.items()]
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def main() -> int:
    parser = argparse.ArgumentParser(prog="update-references", description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", help="default: all of reference_outputs/")
    files = parser.parse_args().files
    prepare_programs()
    for path in files or sorted(REFERENCES.glob("*/*.json")):
        reference = read_json(path)
        if str(reference.get("source")).startswith("Regression values"):
            print(path, flush=True)
            update(path.resolve(), reference)
    return 0
