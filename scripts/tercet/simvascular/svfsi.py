"""The settings of svFSI or svMultiPhysics. Each is read, known to be harmless, or refused."""

from __future__ import annotations

import re

from .job import Condition, Job, outlet, windkessel
from .tree import Setting

RCR_KEYS = ("proximal resistance", "capacitance", "distal resistance")
PASSIVE_EQUATIONS = ("heatf", "dyetransport", "scalartransport", "ad")

HARMLESS = re.compile(
    # Output and restarts.
    r"output|(start )?sav(e|ing) .*|.*(vtk|restart) (file|format).*|start averaging from zero"
    r"|verbose|warning|debug|colorful terminal output|use separator .*|searched file name .*"
    # The start and length of the run, which leave a steady or periodic flow as it is.
    r"|number of (initialization )?time steps|starting time step|simulation start time"
    r"|continue previous simulation|simulation initialization file path|initialize rcr from flow"
    r"|initial (pressures|velocities) file path"
    # The discretisation and its solvers.
    r"|time step size|spectral radius .*|check ien order|quadrature modifier .*|coupled"
    r"|(min|max) iterations|tolerance|ls( type)?|use taylor.hood .*|.* stabilization coefficient"
    r"|zero out perimeter|weakly applied|penalty parameter.*"
    # Where the mesh is, and values that only another kind of condition would use.
    r"|(mesh|domain|temporal values|spatial profile) file path|domain|value|rcr values"
)


def refuse_unread(parent: Setting) -> None:
    for setting in parent.children:
        if setting.is_read or setting.key == "generalsimulationparameters":
            refuse_unread(setting)
        elif not HARMLESS.fullmatch(setting.key) and (setting.children or not setting.value.is_off):
            setting.refuse_to_drop()


def outlet_of(bc: Setting, dependence: str) -> Condition:
    bc.allow("profile", "flat")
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
        return outlet("resistance", resistance=bc.need("value").value.amount("the resistance"))
    if dependence == "steady":
        return outlet("outflow", pressure=bc.number("value"))
    return Condition("outflow", waveform=temporal_values(bc).value.file())


def wall_or_inlet_of(bc: Setting, dependence: str) -> Condition:
    """A flux is along the outward normal."""
    is_flux = (flux := bc.find("impose flux")) and not flux.value.is_off
    profile = bc.word("profile")
    if dependence == "steady" and bc.number("value") == 0:
        return Condition("wall")
    bc.allow("profile", "flat", "parabolic")
    inlet = Condition("inflow", {} if profile == "parabolic" else {"profile": "plug"})
    if dependence == "steady":
        inlet.keys["flow_rate"] = -bc.number("value")
    else:
        inlet.waveform = temporal_values(bc).value.file()
        inlet.keys["inflow_sign"] = "negative"
    if not is_flux:
        bc.value.refuse_to_drop(
            f"a speed on {bc.value.text!r}", "give its flow rate, with 'impose flux' true"
        )
    return inlet


def temporal_values(bc: Setting) -> Setting:
    bc.allow("time dependence", "unsteady")
    if not bc.find("temporal values file path"):
        refuse_unread(bc)
    return bc.need("temporal values file path")


def read_fluid(job: Job, holder: Setting) -> None:
    holder.allow("equation", "fluid")
    job.set_positive("density", (holder.find("fluid density") or holder.need("density")).value)
    viscosity = holder.need("viscosity")
    if viscosity.children:
        holder.allow("viscosity", "constant", "const", "newtonian")
        viscosity = viscosity.need("value")
    job.set_positive("viscosity", viscosity.value)
    job.set_force([holder.number(f"force {axis}") for axis in "xyz"], holder.value)


def read_mesh(job: Job, root: Setting) -> dict[str, str]:
    """Gives the name of each face's file, which need not be its name in the settings."""
    meshes = root.all("add mesh")
    if not meshes:
        return {}
    if len(meshes) > 1:
        meshes[1].value.refuse_to_drop("a second mesh")
    if scale := meshes[0].find("mesh scale factor"):
        job.set_positive("mesh's scale factor", scale.value)
    else:
        job.set_number("mesh's scale factor", 1, meshes[0].value)
    faces = meshes[0].all("add face")
    return {face.value.text: face.need("face file path").value.file().stem for face in faces}


def read_settings(job: Job, root: Setting) -> None:
    for general in (root, *root.all("generalsimulationparameters")):
        general.allow("number of spatial dimensions", "3")
    equations = root.all("add equation")
    flows = [e for e in equations if e.value.word not in PASSIVE_EQUATIONS]
    root.children = [child for child in root.children if child in flows or child not in equations]
    for equation in flows:
        if equation.value.word != "fluid":
            equation.value.refuse_to_drop(
                f"the equation {equation.value.text!r}", "solve 'fluid' alone, with rigid walls"
            )
        if include := equation.find("include xml"):
            include.refuse_to_drop("paste that file's settings here")
        for holder in equation.all("domain") or [equation]:
            read_fluid(job, holder)
    stems = read_mesh(job, root)
    for bc in (bc for equation in flows or [root] for bc in equation.all("add bc")):
        bc.allow("type", "neu", "neumann", "dir", "dirichlet")
        read = outlet_of if bc.need("type").value.word.startswith("neu") else wall_or_inlet_of
        condition = read(bc, bc.word("time dependence") or "steady")
        job.set_face(stems.get(bc.value.text, bc.value.text), condition, bc.value)
    refuse_unread(root)
