"""Finding the solver's input files, and telling their kinds apart."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from ..tool import InputError
from .job import Job
from .svfsi import read_settings
from .svsolver import SvSolverFiles
from .text import read_text, visible_files
from .tree import read_braces, read_xml

SOLVER_INPUT = re.compile(r"^\s*(density|(number|list) +of +\w+ +surfaces)\s*:", re.I | re.M)
SVFSI_INPUT = re.compile(r"^\s*add\s+bc\s*:", re.I | re.M)


def kind_of(path: Path) -> str | None:
    suffix = path.suffix.lower()
    if suffix == ".dat":
        return "resistance" if path.name.lower().startswith("resistance") else "rcrt"
    if suffix == ".svpre":
        return "svpre"
    text = read_text(path)
    if suffix == ".xml":
        return "xml" if "<Add_BC" in text else None
    return "svfsi" if SVFSI_INPUT.search(text) else "solver" if SOLVER_INPUT.search(text) else None


def files_in(folder: Path) -> list[Path]:
    patterns = ("*.svpre", "*.inp", "rcrt.dat", "*.xml")
    paths = (path for pattern in patterns for path in visible_files(folder, pattern))
    return [path for path in paths if path.is_file() and kind_of(path)]


def read_job(paths: list[Path]) -> Job:
    kinds = {path: kind_of(path) for path in paths}
    for path, kind in kinds.items():
        if not kind:
            raise InputError(
                f"{path}: expected rcrt.dat, resistance.dat, solver.inp, a .svpre, or an svFSI.inp "
                "or .xml with boundary conditions"
            )
    job = Job(files=list(kinds))
    svsolver = SvSolverFiles(job)
    readers: dict[str, Callable[[Path], None]] = {  # in the order in which they need each other
        "svpre": svsolver.read_svpre,
        "solver": svsolver.read_solver_input,
        "rcrt": svsolver.read_rcrt,
        "resistance": svsolver.read_resistances,
        "svfsi": lambda path: read_settings(job, read_braces(path)),
        "xml": lambda path: read_settings(job, read_xml(path)),
    }
    for kind, read in readers.items():
        for path in kinds:
            if kinds[path] == kind:
                read(path)
    return job
