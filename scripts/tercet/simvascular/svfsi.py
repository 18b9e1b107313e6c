"""The faces and the fluid in the settings of svFSI or svMultiPhysics."""

from __future__ import annotations

from ..tool import warn
from .job import Condition, Job, outlet, windkessel
from .tree import Setting

FLOW_EQUATIONS = ("fluid", "fsi", "cmm", "stokes")
RCR_KEYS = ("proximal resistance", "capacitance", "distal resistance")


def outlet_of(bc: Setting, dependence: str) -> Condition | None:
    if dependence in ("rcr", "windkessel"):
        rcr = bc.need("rcr values")
        if rcr.children:
            values = [rcr.need(key).value.amount(f"the {key}") for key in RCR_KEYS]
        else:
            values = rcr.value.amounts("the three values Rp, C and Rd", 3)
        holder = rcr if rcr.children else bc
        pressures = holder.number("distal pressure"), holder.number("initial pressure")
        return windkessel(values, *pressures)
    if dependence == "resistance":
        return outlet(
            "resistance",
            resistance=bc.need("value").value.amount("the resistance"),
            distal_pressure=bc.number("distal pressure"),
        )
    return outlet("outflow", pressure=bc.number("value")) if dependence == "steady" else None


def wall_or_inlet_of(bc: Setting, dependence: str) -> Condition | None:
    if dependence == "steady" and bc.number("value") == 0:
        return None if bc.find("effective direction") else Condition("wall")
    if bc.word("impose flux").strip(".") not in ("t", "true", "1", "yes", "on"):
        return None
    inlet = Condition("inflow", {} if bc.word("profile") == "parabolic" else {"profile": "plug"})
    if dependence == "steady":
        inlet.keys["flow_rate"] = -bc.number("value")
    elif dependence == "unsteady" and (file := bc.find("temporal values file path")):
        inlet.waveform = file.value.file()
    else:
        return None
    return inlet


def read_fluid(job: Job, equation: Setting) -> None:
    domains = [domain for domain in equation.all("domain") if domain.word("equation") == "fluid"]
    for holder in domains or [equation]:
        if density := holder.find("fluid density") or holder.find("density"):
            job.set_fluid("density", density.value)
        if viscosity := holder.find("viscosity"):
            if value := viscosity.find("value"):
                job.set_fluid("dynamic_viscosity", value.value)
            else:
                warn(f"{viscosity.value.place}: only a constant viscosity can be imported")


def read_settings(job: Job, root: Setting) -> None:
    """A face goes by the name of its file, which need not be its name in the settings."""
    stems = {
        face.value.text: file.value.file().stem
        for mesh in root.all("add mesh")
        for face in mesh.all("add face")
        if (file := face.find("face file path"))
    }
    equations = [e for e in root.all("add equation") if e.value.text.lower() in FLOW_EQUATIONS]
    for equation in equations or [root]:
        read_fluid(job, equation)
        for bc in equation.all("add bc"):
            kind = bc.need("type").value.text.lower()
            dependence = bc.word("time dependence") or "steady"
            condition = None
            if kind in ("neu", "neumann"):
                condition = outlet_of(bc, dependence)
            elif kind in ("dir", "dirichlet"):
                condition = wall_or_inlet_of(bc, dependence)
            if condition:
                job.set_face(stems.get(bc.value.text, bc.value.text), condition, bc.value)
            else:
                warn(f"{bc.value.place}: the condition on {bc.value.text!r} cannot be imported")
