"""The files of svSolver and of the 0D and 1D solvers: solver.inp, .svpre, and the .dat files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from .job import Condition, Job, outlet, windkessel
from .text import NUMBER, Text, read_lines
from .waveform import read_waveform

# Output, numerical settings, and the starting field, which leaves a periodic flow as it is.
HARMLESS_COMMAND = re.compile(
    r"(bct_)?write_.*|ascii_format|verbose|number_of_.*|nodes|elements|boundary_faces|adjacency"
    r"|cvsolver_node_order|bct_(merge_on|preserve_flow)|initial_velocity"
    r"|read_(all_variables|pressure|velocity|pressure_velocity|accelerations|solution)_.*"
)
HARMLESS_SETTING = re.compile(
    # Output, and the files that the solver reads.
    r"print .*|.*verbosity level|dump cfl|data block format|.*force (calculation.*|surfaces)"
    r"|.*output.*|surface id for .*|bct (file|matching) type|number of bct files|solver task"
    r"|default input file|.* from file|apply wall deformation"
    # The discretisation and its solvers.
    r"|number of (timesteps|solves|gmres|krylov|elements).*|time (step size|integration .*)"
    r"|.*(tolerance|iterations|svls|stabilization|discontinuity capturing|projection vectors).*"
    r"|solver type|residual .*|step construction|predictor .*|weak form|.* advection form|tau .*"
    r"|quadrature rule .*|basis function order|lumped mass .*|.* delta ratio|.* scaling|ntseq"
    r"|pressure coupling|number of coupled surfaces"
    # Heat and dyes, which the flow only carries.
    r"|solve (heat|scalars)|.*(scalar|conductivity).*|prandtl number|specific heat"
    # Details of what another setting switches on.
    r"|.* of (vessel wall|external support)|.*wall (properties|thickness|.* matrix) .*"
    r"|external (pressure|tissue support)|.*genbc.*|resistance values|bulk viscosity law"
)
REQUIRED_WORDS = {
    "equation of state": "incompressible",
    "viscous control": "viscous",
    "shear law": "constant viscosity",
    "solve flow": "true",
}


class SvSolverFiles:
    """solver.inp lists faces by the numbers of the .svpre, and rcrt.dat follows its list."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.face_of_id: dict[float, str] = {}
        self.settings: dict[str, Text] = {}
        self.taken_settings: set[str] = set()
        self.pressures: dict[str, Text] = {}
        self.fluid_of_profiles: dict[str, Text] = {}
        self.initial_pressure = 0.0

    def read_svpre(self, path: Path) -> None:
        """A bct_ setting holds for each bct_create after it."""
        inlet: dict[str, float | str] = {"inflow_sign": "negative", "profile": "womersley"}
        unused_setting = few_points = None
        prescribed = {}
        for line in read_lines(path):
            command, *words = line.text.split()
            if command in ("set_surface_id_vtp", "bct_create", "pressure_vtp") and len(words) < 2:
                line.refuse(f"{command} needs a face's file and one more word")
            whole, last = line.part(" ".join(words)), line.part("".join(words[-1:]))
            face = line.part(" ".join(words[:-1])).file().stem
            if keys := inlet_keys(command, whole):
                inlet, unused_setting = inlet | keys, line
            elif command == "bct_create":
                keys = {key: value for key, value in inlet.items() if value != "parabolic"}
                self.job.set_face(face, Condition("inflow", keys, last.file()), line)
                unused_setting = None
                may_pulse = inlet.get("fourier_modes") != 0 and last.file().is_file()
                if few_points and may_pulse and not read_waveform(last.file()).is_steady:
                    few_points.refuse_to_drop("a pulse cut to so few points", "give 9 or more")
            elif command == "bct_point_number":
                few_points = line if whole.amount("a count of points") < 9 else None
            elif command == "set_surface_id_vtp":
                number = last.number("a surface's number")
                if self.face_of_id.setdefault(number, face) != face:
                    line.refuse(f"surface {last.text} is already {self.face_of_id[number]!r}")
            elif command == "prescribed_velocities_vtp":
                prescribed[whole.file().stem] = Condition("inflow", reason=line.place)
            elif command == "noslip_vtp":
                self.job.set_face(whole.file().stem, Condition("wall"), line)
            elif command == "pressure_vtp":
                self.set_pressure(face, last)
            elif command == "zero_pressure_vtp":
                self.set_pressure(whole.file().stem, line.part("0"))
            elif command == "initial_pressure":
                self.initial_pressure = whole.number("a pressure")
            elif command in ("fluid_density", "fluid_viscosity"):
                self.fluid_of_profiles[command.removeprefix("fluid_")] = whole
            elif command in ("mesh_vtu", "mesh_and_adjncy_vtu"):
                self.job.set_number("mesh's scale factor", 1, line)
            elif not HARMLESS_COMMAND.fullmatch(command):
                line.refuse_to_drop(repr(command))
        if unused_setting:
            unused_setting.refuse("no bct_create follows this setting: move it up, or remove it")
        self.job.faces = prescribed | self.job.faces

    def set_pressure(self, face: str, source: Text) -> None:
        earlier = self.pressures.setdefault(face, source)
        if earlier.number("a pressure") != source.number("a pressure"):
            source.refuse(f"{face!r} has another pressure at {earlier.place}: keep one")

    def take(self, key: str) -> Text | None:
        self.taken_settings.add(key)
        return self.settings.get(key)

    def read_solver_input(self, path: Path) -> None:
        for line in read_lines(path):
            name, colon, text = line.text.partition(":")
            key, value = line.part(name).word, line.part(text)
            earlier = self.settings.setdefault(key, value) if colon else value
            if earlier.word != value.word and not HARMLESS_SETTING.fullmatch(key):
                line.refuse(f"{key!r} has another value at {earlier.place}: keep one")
        for key in ("density", "viscosity", "bct time scale factor"):
            if source := self.take(key):
                self.job.set_positive(key, source)
        option = self.settings.get("body force option")
        if option and option.word == "vector" and self.take("body force option"):
            force = self.take("body force") or option.refuse("Body Force is missing")
            self.job.set_force(force.numbers("the force's three components", 3), force)
        if faces := self.listed_faces("resistance"):
            listed = self.settings["list of resistance surfaces"]
            source = self.take("resistance values") or listed.refuse("Resistance Values is missing")
            values = source.amounts(f"the resistances of {len(faces)} surfaces", len(faces))
            for face, resistance in zip(faces, values):
                self.job.set_face(face, outlet("resistance", resistance=resistance), source)

    def listed_faces(self, kind: str) -> list[str]:
        counted = self.take(f"number of {kind} surfaces")
        listed = self.take(f"list of {kind} surfaces")
        count = int(counted.amount("a count of surfaces")) if counted else None
        if counted and count and not listed:
            counted.refuse("the list of these surfaces is missing")
        if not listed or count == 0:
            return []
        numbers = listed.numbers(f"the numbers of {count or 'the'} surfaces", count)
        for number in numbers:
            if number not in self.face_of_id:
                listed.refuse(f"no set_surface_id_vtp in a .svpre file names surface {number:g}")
        return [self.face_of_id[number] for number in numbers]

    def finish(self) -> None:
        """Joins what several files say of one thing."""
        faces = self.job.faces
        for face in self.listed_faces("rcr"):
            if face not in faces or faces[face].type != "rcr":
                self.settings["list of rcr surfaces"].refuse(
                    f"no rcrt.dat has values for {face!r}: give that file too"
                )
        self.refuse_other_settings()
        has_womersley = any(c.keys.get("profile") == "womersley" for c in faces.values())
        for name, source in self.fluid_of_profiles.items():
            if has_womersley or name not in self.job.numbers:
                self.job.set_positive(name, source)
        has_lumped = any(condition.is_lumped for condition in faces.values())
        for face, source in self.pressures.items():
            pressure = source.number("a pressure")
            if face not in faces or not faces[face].is_lumped:
                self.job.set_face(face, outlet("outflow", pressure=pressure), source)
                # A .svpre gives lumped outlets a 0 too, and only solver.inp tells them apart.
                faces[face].has_values = bool(pressure or self.settings or not has_lumped)
            elif pressure:  # svSolver adds the two loads
                keys = faces[face].keys
                keys["distal_pressure"] = float(keys.get("distal_pressure", 0)) + pressure
        for condition in faces.values():
            if condition.type == "rcr" and self.initial_pressure:
                condition.keys.setdefault("initial_pressure", self.initial_pressure)

    def refuse_other_settings(self) -> None:
        conditions = self.job.faces.values()
        switches = []  # with which the solver would ignore values that have been read
        if any(condition.is_lumped for condition in conditions):
            switches += ["pressure coupling", "number of coupled surfaces"]
        if any(condition.type == "inflow" for condition in conditions):
            switches += ["time varying boundary conditions from file"]
        for key, value in self.settings.items():
            if key in switches:
                is_harmless = not value.is_off
            elif key in REQUIRED_WORDS:
                is_harmless = value.word == REQUIRED_WORDS[key]
            else:
                switch = self.settings.get(key.replace("list of", "number of"), value)
                is_known = key in self.taken_settings or bool(HARMLESS_SETTING.fullmatch(key))
                is_harmless = is_known or switch.is_off
            if not is_harmless:
                value.refuse_to_drop(repr(f"{key}: {value.text}"))

    def read_rcrt(self, path: Path) -> None:
        blocks = list(rcrt_blocks(path))
        listed = self.listed_faces("rcr")
        for index, (start, name, condition) in enumerate(blocks):
            if not name and len(listed) != len(blocks):
                start.refuse(
                    f"this outlet has no name, so List of RCR Surfaces in solver.inp must have the "
                    f"file's {len(blocks)} outlets, but it has {len(listed)}. Give solver.inp and "
                    "the .svpre too, or put each face's name on a line before its resistance"
                )
            self.job.set_face(name or listed[index], condition, start)

    def read_resistances(self, path: Path) -> None:
        for line in read_lines(path):
            name, *values = line.text.split()
            value = line.part(" ".join(values)).amount("a resistance after the face's name")
            self.job.set_face(name, outlet("resistance", resistance=value), line)


def inlet_keys(command: str, value: Text) -> dict[str, float | str]:
    """What a command of svPre sets in the tables of later inlets."""
    if command == "bct_analytical_shape":
        if value.word not in ("parabolic", "plug", "womersley"):
            value.refuse(f"expected parabolic, plug or womersley, not {value.text!r}")
        return {"profile": value.word}
    if command == "bct_period":
        return {"waveform_period": value.positive("the period")}
    if command == "bct_fourier_mode_number":  # which counts the mean as one
        return {"fourier_modes": int(value.positive("the number of modes") - 1)}
    return {"inflow_sign": "positive"} if command == "bct_flip" else {}


def rcrt_blocks(path: Path) -> Iterator[tuple[Text, str, Condition]]:
    """Each outlet's first line, its name if it has one, and its values."""
    lines = read_lines(path)
    if len(lines) < 2:
        Text("", path, 1).refuse("the file has no outlets")
    lines[0].number("the largest count of distal pressures")
    rest = iter(lines[1:])

    def take(what: str) -> Text:
        return next(rest, None) or lines[-1].refuse(f"the file ends before {what}")

    for start in rest:
        count = start.number("an outlet's count of distal pressures")
        if count < 1 or not count.is_integer():
            start.refuse(f"expected an outlet's count of distal pressures, not {start.text!r}")
        line = take("the proximal resistance")
        name = "" if NUMBER.fullmatch(line.text) else line.text
        if name:
            line = take("the proximal resistance")
        values = [line.amount("the proximal resistance")]
        values += [take(what).amount(what) for what in ("the capacitance", "the distal resistance")]
        pressures = set()
        for _ in range(int(count)):
            row = take("a distal pressure")
            pressures.add(row.numbers("a time and a distal pressure", 2)[1])
            if len(pressures) > 1:
                row.refuse_to_drop("a distal pressure that varies in time", "make it constant")
        yield start, name, windkessel(values, pressures.pop())
