"""Completing the inlets and outlets, choosing the length of the run, and writing the deck."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..tool import InputError, warn
from .job import Condition, Job
from .mesh import Mesh
from .waveform import Waveform, read_waveform

BLOOD = {"density": 1.06, "dynamic_viscosity": 0.04}
DEFAULT_MODES = 16


def toml_value(value: float | str) -> str:
    if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
        raise InputError(f"{value!r}: a deck can name a file only in UTF-8: rename it")
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def table(title: str, keys: Mapping[str, float | str], remark: str = "") -> str:
    lines = [f"[{title}]  # {remark}" if remark else f"[{title}]"]
    return "\n".join(lines + [f"{key} = {toml_value(value)}" for key, value in keys.items()])


def use_waveform(inlet: Condition, path: Path, deck: Path) -> Waveform:
    waveform = read_waveform(path)
    inlet.keys.pop("flow_rate", None)
    inlet.keys["waveform"] = os.path.relpath(path.resolve(), deck.resolve().parent)
    has_mean = abs(waveform.mean) > 1e-3 * waveform.peak
    sign = inlet.keys["inflow_sign"] = "positive" if has_mean and waveform.mean > 0 else "negative"
    if not has_mean:
        warn(f"{path}: the mean flow is about 0, so check that {sign} values are inflow")
    if waveform.modes and waveform.modes != DEFAULT_MODES:
        inlet.keys["fourier_modes"] = waveform.modes
    print(f"{path}: period {waveform.period:g}, mean {waveform.mean:g}, {sign} values flow in")
    return waveform


def cycles_of(waveforms: list[Waveform]) -> dict[str, float]:
    unsteady = [w.period for w in waveforms if not w.is_steady] or [waveforms[0].period]
    longest = max(unsteady)
    for period in unsteady:
        if not math.isclose(longest / period, round(longest / period), rel_tol=1e-6):
            raise InputError(
                f"the waveforms have the periods {period:g} and {longest:g}, so the flow does not "
                "repeat: make the longer a multiple of the shorter"
            )
    time = {"cycles": 6, "cycle_tolerance": 0.01}
    return time if all(w.period == longest for w in waveforms) else {"period": longest} | time


def settling_time(mesh: Mesh, faces: dict[str, Condition], viscosity: float) -> float:
    """Long enough for each slow process to die away. The viscosity is kinematic."""
    rates = {f: abs(float(c.keys["flow_rate"])) for f, c in faces.items() if c.type == "inflow"}
    speed = max(rate / mesh.area(face) for face, rate in rates.items())
    length, volume = float(np.linalg.norm(np.ptp(mesh.points, axis=0))), mesh.volume()
    mean_radius = 2 * volume / sum(map(mesh.area, faces))
    widest_cap = max(mesh.area(f) for f, condition in faces.items() if condition.type != "wall")
    radius = max(mean_radius, math.sqrt(widest_cap / math.pi))

    sound_speed = 10 * speed  # the least that tercet-vms would choose
    ringing = 20 * length / sound_speed
    filling = 20 * viscosity * (length / (mean_radius * sound_speed)) ** 2
    developing = min(radius**2 / viscosity, 4 * volume / sum(rates.values()))
    charging = max(
        5 * float(c.keys.get("capacitance", 0)) * float(c.keys.get("distal_resistance", 0))
        for c in faces.values()
    )
    return float(f"{ringing + filling + developing + charging:.2g}")


def deck_text(deck: Path, msh: Path, mesh: Mesh, faces: dict[str, Condition], job: Job) -> str:
    """Completes `faces` on the way."""
    inlets = {face: condition for face, condition in faces.items() if condition.type == "inflow"}
    waveforms = [use_waveform(c, c.waveform, deck) for c in inlets.values() if c.waveform]
    remarks = {}
    for face, inlet in inlets.items():
        if not inlet.waveform and "flow_rate" not in inlet.keys:
            inlet.keys["flow_rate"] = float(f"{mesh.area(face):.3g}")
            remarks[face] = "a mean speed of 1"
            if waveforms or job.faces:
                warn(f"no flow is given for the inlet {face!r}, so it has a mean speed of 1")

    fluid = BLOOD | job.fluid
    if waveforms:
        time = table("time", cycles_of(waveforms), "the run stops once a cycle repeats the last")
    else:
        end = settling_time(mesh, faces, fluid["dynamic_viscosity"] / fluid["density"])
        time = table("time", {"end": end}, "long enough for a steady flow to settle")
    is_lumped = any(condition.type in ("rcr", "resistance") for condition in faces.values())
    tables = [
        "# Check the units, the fluid and the type of each face.\n"
        + table("mesh", {"file": msh.name}),
        table("fluid", fluid, "blood in cm, g and s" if fluid == BLOOD else ""),
        time,
    ]
    for face, condition in faces.items():
        keys: dict[str, float | str] = {"type": condition.type, **condition.keys}
        if condition.type == "outflow" and not waveforms and not is_lumped:
            keys["absorbing"] = True
        tables.append(table(f"boundary.{toml_value(face)}", keys, remarks.get(face, "")))
    return "\n\n".join(tables) + "\n"
