"""Compares two reports, two field files, or either with a reference.

Exit status: 0 if all agrees, 1 on a mismatch or a NaN, 2 on bad input.
"""

import argparse
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from field_file import FieldFile, is_field_file, position_of, read_field_file
from tool import NOTES, InputError, Json, flattened, read_json, run_tool


@dataclass
class Row:
    name: str
    difference: float
    tolerance: float
    where: str

    @property
    def passed(self) -> bool:
        return self.difference <= self.tolerance < math.inf


@dataclass
class Tolerance:
    """The command line's, which win over a reference's."""

    relative: float | None
    absolute: float | None

    def around(self, size: float, stated: Json) -> float:
        relative = stated.get("rel_tol", 1e-10) if self.relative is None else self.relative
        absolute = stated.get("abs_tol", 0) if self.absolute is None else self.absolute
        return float(absolute + relative * abs(size))


def is_reference(content: Json | FieldFile) -> bool:
    return isinstance(content, dict) and "results" not in content


def quantities_of(content: Json | FieldFile) -> Json:
    if isinstance(content, FieldFile):
        notes = content.attributes
        results = {
            k.removeprefix("results."): v for k, v in notes.items() if k.startswith("results.")
        }
        return {"steps": notes.get("step"), "time": notes.get("time")} | results
    if is_reference(content):
        return flattened({key: value for key, value in content.items() if key not in NOTES})
    found: Json = {key: content[key] for key in ("steps", "time") if key in content}
    for index, sample in enumerate(content.get("samples", [])):
        found |= flattened(sample["results"], f"samples.{index}.")
    return found | flattened(content["results"])


def number(value: object) -> float:
    """JSON has null where a result was not finite."""
    return float(value) if isinstance(value, int | float | np.number) else math.nan


def compare_quantities(
    run: Json | FieldFile, other: Json | FieldFile, limit: Tolerance
) -> list[Row]:
    values, expected = quantities_of(run), quantities_of(other)
    notes = other if isinstance(other, dict) else {}
    rows = []
    for name in expected if is_reference(other) else expected | values:
        if name not in values or name not in expected:
            rows.append(Row(name, math.nan, 0, "only one of the files has it"))
            continue
        entry = expected[name] if isinstance(expected[name], dict) else {"value": expected[name]}
        value, target = number(values[name]), number(entry["value"])
        tolerance = 0 if name == "steps" else limit.around(target, notes | entry)
        rows.append(Row(name, abs(value - target), tolerance, f"{value!r} against {target!r}"))
    return rows


def compare_fields(run: FieldFile, other: FieldFile, limit: Tolerance) -> list[Row]:
    """A field's tolerance is relative to its largest magnitude."""
    mesh = run.mesh()
    times = [{"results": {"time": file.attributes.get("time", 0)}} for file in (run, other)]
    rows = compare_quantities(times[0], times[1], limit)
    pairs = [
        (name, run.arrays.get(name), other.arrays.get(name)) for name in run.arrays | other.arrays
    ]
    if (theirs := other.mesh()) and mesh:
        pairs += [
            (f"mesh.{name}", mesh[name], theirs.get(name)) for name in mesh if name != "cells"
        ]
    for name, ours, target in pairs:
        if ours is None or target is None or ours.shape != target.shape:
            shapes = " against ".join("none" if a is None else str(a.shape) for a in (ours, target))
            rows.append(Row(name, math.nan, 0, f"the shapes differ: {shapes}"))
            continue
        with np.errstate(invalid="ignore"):
            differences = np.abs(ours - target)
        # argmax finds a NaN first.
        index = tuple(int(k) for k in np.unravel_index(differences.argmax(), differences.shape))
        where = f"index {list(index)}"
        if mesh and name in run.arrays:
            position = position_of(mesh, run.is_on_cells(name), index)
            where += f" at ({', '.join(f'{x:.6g}' for x in position)})"
        rows.append(
            Row(name, float(differences[index]), limit.around(np.abs(target).max(), {}), where)
        )
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(prog="compare", description=__doc__)
    parser.add_argument("files", type=Path, nargs=2, metavar="FILE")
    parser.add_argument("--rel-tol", type=float, help="default: a reference's, or else 1e-10")
    parser.add_argument("--abs-tol", type=float, help="default: a reference's, or else 0")
    options = parser.parse_args()
    limit = Tolerance(options.rel_tol, options.abs_tol)
    contents = [read_field_file(p) if is_field_file(p) else read_json(p) for p in options.files]
    run, other = sorted(contents, key=is_reference)
    if is_reference(run):
        raise InputError("neither file is a report or a field file")
    if isinstance(run, FieldFile) and isinstance(other, FieldFile):
        rows = compare_fields(run, other, limit)
    else:
        rows = compare_quantities(run, other, limit)
    if not rows:
        raise InputError("there is no value to compare")

    width = max(8, *(len(row.name) for row in rows))
    print(f"{'quantity':<{width}}  difference   tolerance          worst")
    for row in rows:
        verdict = "ok" if row.passed else "FAILED"
        print(
            f"{row.name:<{width}}  {row.difference:10.3g}  {row.tolerance:10.3g}"
            f"  {verdict:<6}  {row.where}"
        )
    if isinstance(run, dict) and isinstance(other, dict) and "checksum" in other:
        print(
            "the checksums", "are equal" if run.get("checksum") == other["checksum"] else "differ"
        )
    failures = sum(not row.passed for row in rows)
    print(f"{failures} of {len(rows)} quantities differ" if failures else "all quantities agree")
    return 1 if failures else 0


if __name__ == "__main__":
    run_tool(main)
