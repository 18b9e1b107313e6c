"""Finding the solver's input files, and telling their kinds apart."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from ..tool import InputError
from .job import Job
from .svfsi import read_settings
from .svsolver import SvSolverFiles
from .text import Text, read_text, visible_files
from .tree import read_braces, read_xml

SOLVER_INPUT = re.compile(
    r"^\s*(density|viscosity|time +step +size|(number|list) +of +\w+ +surfaces)\s*:", re.I | re.M
)
SVFSI_INPUT = re.compile(r"^\s*add\s+(bc|equation|mesh)\s*:", re.I | re.M)
OTHER_OUTLETS = {"cort.dat": "a coronary outlet", "impt.dat": "an impedance outlet"}


def kind_of(path: Path) -> str | None:
    suffix = path.suffix.lower()
    if path.name in OTHER_OUTLETS:
        return "other outlets"
    if suffix == ".dat":
        return "resistance" if path.name.lower().startswith("resistance") else "rcrt"
    if suffix == ".svpre":
        return "svpre"
    text = read_text(path)
    if suffix == ".xml":
        return "xml" if re.search("<(Add_(BC|equation|mesh)|Include_xml)", text) else None
    return "svfsi" if SVFSI_INPUT.search(text) else "solver" if SOLVER_INPUT.search(text) else None


def files_in(folder: Path) -> list[Path]:
    patterns = ("*.svpre", "*.inp", "rcrt.dat", "*.xml", *OTHER_OUTLETS)
    paths = (path for pattern in patterns for path in visible_files(folder, pattern))
    files = [path for path in paths if path.is_file() and kind_of(path)]
    # The 0D and 1D solvers' folders keep a resistance.dat beside the rcrt.dat that replaces it.
    if all(kind_of(path) == "svpre" for path in files):
        files += visible_files(folder, "resistance.dat")
    return files


def read_job(paths: list[Path]) -> Job:
    kinds = {path: kind_of(path) for path in paths}
    for path, kind in kinds.items():
        if not kind:
            raise InputError(
                f"{path}: expected rcrt.dat, resistance.dat, solver.inp, a .svpre, or an svFSI.inp "
                "or .xml with boundary conditions"
            )
        if kind == "other outlets" and "solver" not in kinds.values():  # or that file decides
            Text("", path, 1).refuse_to_drop(OTHER_OUTLETS[path.name], "remove this file")
    job = Job()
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
    svsolver.finish()
    return job
