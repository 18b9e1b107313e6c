"""Runs the decks whose references hold regression values, and rewrites those values.

Values that name another source are left as they are.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from tool import NOTES, PROGRAMS, ROOT, InputError, Json, flattened, read_json, run_tool
from workloads import WORKLOADS

REFERENCES = ROOT / "reference_outputs"


def results_of(app: str, arguments: list[str]) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(PROGRAMS / f"tercet-{app}"), *arguments, "--quiet", "--json", "report.json"]
        if subprocess.run(command, cwd=folder).returncode not in (0, 1):
            raise InputError(f"{arguments[0]} did not run")
        report = read_json(Path(folder, "report.json"))
    return {"steps": report["steps"], "time": report["time"]} | flattened(report["results"])


def update(path: Path, reference: Json) -> None:
    app = path.parent.name
    deck = ROOT / "inputs" / app / path.with_suffix(".in" if app == "hydro" else ".toml").name
    results = results_of(app, [str(deck)])
    for name, entry in reference.items():
        if name not in NOTES and not isinstance(entry, dict):
            reference[name] = results[name]
    if "per_copy" in reference:
        workload = next(w for w in WORKLOADS if w.reference_path(REFERENCES) == path)
        doubled = results_of(app, workload.arguments(2))
        reference["per_copy"] = {
            name: doubled[name] - results[name] for name in reference["per_copy"]
        }
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in reference.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main() -> int:
    parser = argparse.ArgumentParser(prog="update-references", description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", help="default: all of reference_outputs/")
    for path in parser.parse_args().files or sorted(REFERENCES.glob("*/*.json")):
        reference = read_json(path)
        if reference.get("source", "").startswith("Regression values"):
            print(path, flush=True)
            update(path.resolve(), reference)
    return 0


if __name__ == "__main__":
    run_tool(main)
