"""Starting a tool. Python 3.6 can run this file, and so hand over to a newer one."""

import os
import subprocess
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NoReturn

SCRIPTS = Path(__file__).resolve().parents[1]

# The names for pip, conda and apt.
H5PY = ("h5py", "h5py", "python3-h5py")
MATPLOTLIB = ("matplotlib", "matplotlib-base", "python3-matplotlib")
NUMPY = ("numpy", "numpy", "python3-numpy")
VTK = ("vtk", "vtk-base", "python3-vtk9")
PACKAGES = {
    "benchmark": [MATPLOTLIB],
    "compare": [H5PY],
    "import_simvascular": [NUMPY, VTK],
    "plot": [H5PY, MATPLOTLIB],
}
INSTALLERS = ("pip install", "conda install --channel conda-forge", "apt install")


def fail(message: str) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)  # 1 is a verdict


def obstacle_to(tool: str) -> str:
    """Why this Python cannot load the tool, or nothing."""
    if tuple(sys.version_info) < (3, 9):
        return "it is older than Python 3.9"
    try:
        import_module(f"tercet.{tool}")
    except Exception as error:  # a module built for another NumPy raises ValueError
        return str(error) or repr(error)
    return ""


def run(tool: str) -> NoReturn:
    """Runs the tool in this Python."""
    obstacle = obstacle_to(tool)
    if obstacle:
        lines = [
            f"{sys.executable} cannot load this tool: {obstacle}",
            "Use Python 3.9 or later" + (", after one of these:" if tool in PACKAGES else "."),
        ]
        for installer, names in zip(INSTALLERS, zip(*PACKAGES.get(tool, []))):
            lines.append(f"  {installer} {' '.join(names)}")
        fail("\n".join(lines))
    from .tool import run_tool

    run_tool(import_module(f"tercet.{tool}").main)


def command_for(python: str, call: str) -> "list[str]":
    find_package = f"import sys; sys.path[0] = {str(SCRIPTS)!r}; from tercet import commands"
    return [python, "-B", "-c", f"{find_package}; sys.exit(commands.{call} or 0)"]


def can_load(python: str, tool: str) -> bool:
    probe = command_for(python, f"obstacle_to({tool!r})")
    nowhere = subprocess.DEVNULL
    return os.access(python, os.X_OK) and subprocess.call(probe, stderr=nowhere) == 0


def launch(tool: str) -> NoReturn:
    """Runs the tool in $PYTHON, or else in the first Python that can load it."""
    python = os.environ.get("PYTHON")
    if not python and obstacle_to(tool):
        others = [str(SCRIPTS.parent / "build/venv/bin/python"), "/usr/bin/python3"]
        python = next((other for other in others if can_load(other, tool)), None)
    if not python:
        run(tool)
    try:
        os.execvp(python, command_for(python, f"run({tool!r})") + sys.argv[1:])
    except OSError as error:
        fail(f"cannot start the Python {python}: {error.strerror}")


# The entry points of pyproject.toml.
benchmark = partial(run, "benchmark")
compare = partial(run, "compare")
import_simvascular = partial(run, "import_simvascular")
plot = partial(run, "plot")
