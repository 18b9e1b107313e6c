"""Compares two reports, two field files, or either with a reference.

Exit status: 0 if all agrees, 1 on a mismatch or a NaN, 2 on bad input.
"""

from __future__ import annotations

import argparse
import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .field_file import Array, FieldFile, is_field_file, position_of, read_field_file
from .reference import NOTES, Quantity, Values, read_values, suggestion
from .tool import RULES, InputError, blaming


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
    needs_single: bool = False  # whether rounding to floats may set the two files apart

    def around(self, stated: Quantity) -> float:
        stated = stated.in_single() if self.needs_single else stated
        is_exact = stated.name == RULES["exact"]
        relative = stated.relative if self.relative is None or is_exact else self.relative
        absolute = stated.absolute if self.absolute is None or is_exact else self.absolute
        return absolute + relative * abs(stated.value)


def tolerance(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError
    return float(text)


def values_of(content: Values | FieldFile) -> Values:
    if isinstance(content, Values):
        return content
    with blaming(content.path, "its step, time and results must be numbers"):
        quantities = [
            Quantity(RULES["exact"], float(value), 0, 0, 0, 0)
            if key == "step"
            else Quantity(key.removeprefix("results."), float(value))
            for key, value in content.attributes.items()
            if key in ("step", "time") or key.startswith("results.")
        ]
    return Values(content.path, quantities, may_lack=content.may_lack, precision=content.precision)


def compare_quantities(run: Values, other: Values, limit: Tolerance) -> list[Row]:
    """Two runs differ if their results have other names, but a stated name must be a result."""
    values = {quantity.name: quantity.value for quantity in run.measured}
    for path, quantities in [
        (run.path, run.beside),
        (other.path, other.beside if other.is_run else other.measured + other.beside),
    ]:
        for name in (quantity.name for quantity in quantities if quantity.name not in values):
            hint = suggestion(name, [*values, *NOTES])
            raise InputError(f"{path}: {run.path} has no result {name!r}{hint}")
    alone = "only one of the files has it"
    rows = []
    for stated in other.measured + other.beside + run.beside:
        if stated.name not in values:
            if not re.fullmatch(run.may_lack, stated.name):
                rows.append(Row(stated.name, math.nan, 0, alone))
            continue
        if other.is_run and stated.name.endswith(RULES["ending_not_compared_between_runs"]):
            continue  # another device or partition may well need one more
        value = values[stated.name]
        rows.append(
            Row(
                stated.name,
                abs(value - stated.value),
                limit.around(stated),
                f"{value!r} against {stated.value!r}",
            )
        )
    if other.is_run:
        compared = {stated.name for stated in other.measured + other.beside + run.beside}
        lacking = [n for n in values if n not in compared and not re.fullmatch(other.may_lack, n)]
        rows += [Row(name, math.nan, 0, alone) for name in lacking]
    return rows


def compare_checksums(name: str, ours: str, theirs: str) -> Row:
    return Row(name, 0 if ours == theirs else math.inf, 0, f"{ours} against {theirs}")


def differences_of(ours: Array, target: Array, same_bits: bool) -> Array:
    ours, target = ours.astype(np.float64, copy=False), target.astype(np.float64, copy=False)
    with np.errstate(invalid="ignore", over="ignore"):
        differences: Array = np.abs(ours - target)
    if same_bits:  # 0 and -0 are equal numbers, so count them as the least step apart
        differences[(differences == 0) & (np.signbit(ours) != np.signbit(target))] = math.ulp(0)
    return differences


def compare_fields(
    run: FieldFile, other: FieldFile, limit: Tolerance, same_bits: bool
) -> list[Row]:
    """A field's tolerance is relative to its largest magnitude."""
    mesh = run.mesh()
    limit = Tolerance(0, 0) if same_bits else limit
    times = [
        Values(f.path, [Quantity("time", float(f.attributes.get("time", 0)))]) for f in (run, other)
    ]
    rows = compare_quantities(times[0], times[1], limit)
    meshes = [str(file.attributes.get("mesh_checksum", "none")) for file in (run, other)]
    if same_bits and meshes != ["none", "none"]:
        rows.append(compare_checksums("mesh", *meshes))
    pairs = [
        (name, run.arrays.get(name), other.arrays.get(name)) for name in run.arrays | other.arrays
    ]
    if (theirs := other.mesh()) and mesh:
        pairs += [
            (f"mesh.{name}", mesh[name], theirs.get(name)) for name in mesh if name != "cells"
        ]
    for name, ours, target in pairs:
        if any(
            a is None and re.fullmatch(f.may_lack, name) for f, a in ((run, ours), (other, target))
        ):
            continue
        if ours is None or target is None or ours.shape != target.shape:
            shapes = " against ".join("none" if a is None else str(a.shape) for a in (ours, target))
            rows.append(Row(name, math.nan, 0, f"the shapes differ: {shapes}"))
            continue
        if ours.size == 0:
            continue
        if name == "mean_outflows":  # a VMS checkpoint has NaN for each face with no absorber
            is_unused = np.isnan(ours) & np.isnan(target)
            ours, target = np.where(is_unused, 0, ours), np.where(is_unused, 0, target)
        differences = differences_of(ours, target, same_bits)
        # argmax finds a NaN first.
        index = tuple(int(k) for k in np.unravel_index(differences.argmax(), differences.shape))
        where = f"index {list(index)}"
        if mesh and name in run.arrays:
            with blaming(run.path, f"{name!r} does not fit its mesh.h5"):
                position = position_of(mesh, run.is_on_cells(name), index)
            where += f" at ({', '.join(f'{x:.6g}' for x in position)})"
        allowed = limit.around(Quantity(name, float(np.abs(target).max())))
        rows.append(Row(name, float(differences[index]), allowed, where))
    return rows


def needs_single(run: Values, other: Values, options: argparse.Namespace) -> bool:
    """Whether the tolerances for single precision apply. It says so if they do."""
    if run.precision == other.precision != "mixed":
        return False
    both = f"{run.path} is of {run.precision} precision, and {other.path} of {other.precision}"
    if options.same_bits and run.precision != other.precision:
        raise InputError(f"the bits cannot be the same: {both}")
    if not other.has_single and options.rel_tol is None and options.abs_tol is None:
        raise InputError(
            f"{other.path} has no tolerances for single precision: add 'single' to it, or give"
            " --rel-tol"
        )
    print(both)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="compare", description=__doc__, allow_abbrev=False)
    parser.add_argument("files", type=Path, nargs=2, metavar="FILE")
    parser.add_argument(
        "--rel-tol",
        type=tolerance,
        help="default: a reference's, or else 1e-10, and 1e-4 between precisions",
    )
    parser.add_argument("--abs-tol", type=tolerance, help="default: a reference's, or else 0")
    parser.add_argument(
        "--same-bits", action="store_true", help="require equal checksums, or fields of equal bits"
    )
    options = parser.parse_args()
    contents = [read_field_file(p) if is_field_file(p) else read_values(p) for p in options.files]
    # The run goes first. Only the other file's tolerances count, and a field file has none.
    contents.sort(key=lambda content: isinstance(content, Values))
    run, other = sorted(
        map(values_of, contents), key=lambda values: (not values.is_run, not values.has_results)
    )
    if not run.has_results:
        raise InputError(f"neither {run.path} nor {other.path} is a report or a field file")
    limit = Tolerance(options.rel_tol, options.abs_tol, needs_single(run, other, options))
    fields = [content for content in contents if isinstance(content, FieldFile)]
    if len(fields) == 2:
        rows = compare_fields(fields[0], fields[1], limit, options.same_bits)
    else:
        rows = compare_quantities(run, other, limit)
        if options.same_bits or (
            other.has_checksum and not other.is_run and not limit.needs_single
        ):
            rows.append(compare_checksums("checksum", run.checksum(), other.checksum()))
    if not rows:
        raise InputError(f"{other.path}: there is no value to compare with")

    width = max(8, *(len(row.name) for row in rows))
    print(f"{'quantity':<{width}}  difference   tolerance          worst")
    for row in rows:
        verdict = "ok" if row.passed else "FAILED"
        print(
            f"{row.name:<{width}}  {row.difference:10.3g}  {row.tolerance:10.3g}"
            f"  {verdict:<6}  {row.where}"
        )
    if run.stated_checksum and other.stated_checksum and run.precision == other.precision:
        are_equal = str(run.stated_checksum).lower() == str(other.stated_checksum).lower()
        print("the checksums", "are equal" if are_equal else "differ")
    failures = sum(not row.passed for row in rows)
    print(f"{failures} of {len(rows)} quantities differ" if failures else "all quantities agree")
    return 1 if failures else 0
