"""The files of svSolver and of the 0D and 1D solvers: solver.inp, .svpre, and the .dat files."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..tool import warn
from .job import Condition, Job, outlet, windkessel
from .text import NUMBER, Text, read_lines


class SvSolverFiles:
    """solver.inp lists faces by the numbers of the .svpre, and rcrt.dat follows its list."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.face_of_id: dict[float, str] = {}
        self.settings: dict[str, Text] = {}

    def read_svpre(self, path: Path) -> None:
        profile: dict[str, float | str] = {}
        for line in read_lines(path):
            command, *words = line.text.split()
            if command in ("set_surface_id_vtp", "bct_create") and len(words) < 2:
                line.refuse(f"{command} needs a face's file and one more word")
            file, last = line.part(" ".join(words[:-1])).file(), line.part("".join(words[-1:]))
            if command == "set_surface_id_vtp":
                number = last.number("a surface's number")
                if self.face_of_id.setdefault(number, file.stem) != file.stem:
                    line.refuse(f"surface {last.text} is already {self.face_of_id[number]!r}")
            elif command == "bct_analytical_shape":
                shape = last.text.lower()
                profile = {"profile": shape} if shape in ("plug", "womersley") else {}
            elif command == "pressure_vtp" and last.number("a pressure") != 0:
                warn(f"{line.place}: the pressure on {file.stem!r} is not imported")
            elif command == "bct_create":
                self.job.set_face(file.stem, Condition("inflow", dict(profile), last.file()), line)

    def read_solver_input(self, path: Path) -> None:
        for line in read_lines(path):
            key, _, value = line.text.partition(":")
            self.settings[" ".join(key.lower().split())] = line.part(value)
        for key, name in (("density", "density"), ("viscosity", "dynamic_viscosity")):
            if key in self.settings:
                self.job.set_fluid(name, self.settings[key])
        if faces := self.listed_faces("resistance"):
            if "resistance values" not in self.settings:
                self.settings["list of resistance surfaces"].refuse("Resistance Values is missing")
            source = self.settings["resistance values"]
            values = source.amounts(f"the resistances of {len(faces)} surfaces", len(faces))
            for face, resistance in zip(faces, values):
                self.job.set_face(face, outlet("resistance", resistance=resistance), source)

    def listed_faces(self, kind: str) -> list[str]:
        counted = self.settings.get(f"number of {kind} surfaces")
        listed = self.settings.get(f"list of {kind} surfaces")
        count = int(counted.amount("a count of surfaces")) if counted else None
        if not listed or count == 0:
            return []
        numbers = listed.numbers(f"the numbers of {count or 'the'} surfaces", count)
        for number in numbers:
            if number not in self.face_of_id:
                listed.refuse(f"no set_surface_id_vtp in a .svpre file names surface {number:g}")
        return [self.face_of_id[number] for number in numbers]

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
                row.refuse("the distal pressure varies in time, but it must be constant")
        yield start, name, windkessel(values, pressures.pop())
