"""Completing the inlets and outlets, and writing the deck."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path

from ..tool import InputError, warn
from .job import Condition, Job
from .waveform import MOST_HARMONICS, Waveform, read_waveform

BLOOD = {"density": 1.06, "viscosity": 0.04}


def toml_value(value: object) -> str:
    if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
        raise InputError(f"{value!r}: a deck can name a file only in UTF-8: rename it")
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def table(title: str, keys: Mapping[str, object], remark: str = "") -> str:
    lines = [f"[{title}]  # {remark}" if remark else f"[{title}]"]
    return "\n".join(lines + [f"{key} = {toml_value(value)}" for key, value in keys.items()])


def use_flow(inlet: Condition, waveform: Waveform, deck: Path) -> None:
    keys, sign = inlet.keys, inlet.keys.get("inflow_sign")
    inflow = waveform.inflow(sign)
    print(f"{waveform.path}: a mean flow of {abs(inflow):g} {'out' if inflow < 0 else 'in'}")
    harmonics = keys.pop("fourier_modes", waveform.harmonics)
    if harmonics == 0 and not waveform.is_steady:  # in a deck, 0 would keep the rows as they are
        if waveform.harmonics == 0:
            waveform.refuse_jump()
        inlet.keys = {"profile": "plug"} if keys.get("profile") == "plug" else {}
        inlet.keys["flow_rate"] = inflow
        return
    keys["waveform"] = os.path.relpath(waveform.path.resolve(), deck.resolve().parent)
    if harmonics and not waveform.is_steady:
        keys["fourier_modes"] = min(int(harmonics), MOST_HARMONICS)
    if not sign and not waveform.has_mean:
        warn(f"{waveform.path}: the mean is about 0, so {deck} needs an inflow_sign for this file")


def common_period(periods: list[float]) -> float:
    longest = max(periods)
    for period in periods:
        if not math.isclose(longest / period, round(longest / period), rel_tol=1e-6):
            raise InputError(
                f"the waveforms have the periods {period:g} and {longest:g}, so the flow does not "
                "repeat: make the longer a multiple of the shorter"
            )
    return longest


def use_waveforms(faces: dict[str, Condition], deck: Path, job: Job) -> float | None:
    """Puts each waveform into its face's keys. Gives time.period, if the deck needs it."""
    periods: list[float] = []
    steady_inlets: list[tuple[Condition, float]] = []
    has_formula = False
    for condition in faces.values():
        if not condition.waveform:
            continue
        waveform = read_waveform(condition.waveform)
        if condition.type == "outflow":
            pressure = condition.keys["pressure"] = waveform.as_formula()
            if isinstance(pressure, str):
                periods.append(waveform.period)
                has_formula = True
            continue
        period = float(condition.keys.pop("waveform_period", waveform.period))
        period *= job.numbers.get("bct time scale factor", 1)
        if period != waveform.period:
            condition.keys["waveform_period"] = period
        use_flow(condition, waveform, deck)
        if waveform.is_steady:
            steady_inlets.append((condition, period))
        elif "waveform" in condition.keys:
            periods.append(period)
    if not periods and not steady_inlets:
        return None
    longest = common_period(periods or [steady_inlets[0][1]])
    for inlet, period in steady_inlets:
        if period != longest:
            inlet.keys["waveform_period"] = longest
    return longest if has_formula or len(set(periods)) > 1 else None


def missing_values(faces: dict[str, Condition]) -> dict[str, str]:
    """The faces whose values cannot be known, and what the user must add to their tables."""
    pressures = sum(condition.has_pressure for condition in faces.values())
    if all(condition.type != "inflow" for condition in faces.values()):
        pressures -= 1  # which drives the flow, and is no outlet's
    outlets_have_values = pressures > 0 or any(c.is_lumped for c in faces.values())
    missing = {}
    for face, condition in faces.items():
        if condition.type == "inflow" and not condition.keys.keys() & {"flow_rate", "waveform"}:
            missing[face] = "Add this inlet's flow_rate or waveform"
        elif condition.type == "outflow" and outlets_have_values and not condition.has_values:
            missing[face] = (
                'Add a type, "rcr", "resistance" or "outflow", and its values: left open, this '
                "outlet would take the others' flow"
            )
    return missing


def deck_text(
    msh: Path, faces: dict[str, Condition], job: Job, period: float | None, missing: dict[str, str]
) -> str:
    numbers = BLOOD | job.numbers
    fluid = {"density": numbers["density"], "dynamic_viscosity": numbers["viscosity"]}
    force = {"force": job.force} if any(job.force) else {}
    is_assumed = BLOOD.keys() - job.numbers.keys()
    tables = [
        "# Check the units, the fluid and the type of each face.\n"
        + table("mesh", {"file": msh.name}),
        table("fluid", {**fluid, **force}, "blood in cm, g and s" if is_assumed else ""),
    ]
    if period:
        tables.append(table("time", {"period": period}))
    for face, condition in faces.items():
        keys = {"type": condition.type, **condition.keys}
        if face in missing and condition.type == "outflow":
            keys = {}
        tables.append(table(f"boundary.{toml_value(face)}", keys, missing.get(face, "")))
    return "\n\n".join(tables) + "\n"
