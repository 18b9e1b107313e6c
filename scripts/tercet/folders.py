"""Where the programs and their data are: in a checkout, in an install, or on the PATH."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from .tool import InputError

SCRIPTS = Path(__file__).resolve().parents[1]
SETUP = SCRIPTS / "lib/setup.sh"  # only in a checkout
CHOSEN_PROGRAMS = os.environ.get("TERCET_BIN")


def find_folders() -> tuple[Path, Path]:
    """That of the programs, and the source tree or PREFIX/share/tercet."""
    chosen = Path(CHOSEN_PROGRAMS).absolute() if CHOSEN_PROGRAMS else None
    root = SCRIPTS.parent
    if SCRIPTS.name == "scripts":
        return chosen or (root / "build/bin" if SETUP.exists() else root.parents[1] / "bin"), root
    # pip installs the tools alone.
    on_path = shutil.which("tercet-roof")
    programs = chosen or (Path(on_path).resolve().parent if on_path else Path(sys.prefix, "bin"))
    return programs, (programs / "tercet-roof").resolve().parent.parent / "share/tercet"


PROGRAMS, ROOT = find_folders()
REFERENCES = ROOT / "reference_outputs"


def prepare_programs() -> None:
    """Brings a checkout's own programs up to date, if CMake is there to do it."""
    is_buildable = SETUP.exists() and not CHOSEN_PROGRAMS
    if is_buildable and shutil.which("cmake"):
        build = ["bash", "-c", 'source "$1"; build_programs >&2', "build", str(SETUP)]
        if subprocess.run(build).returncode != 0:
            raise InputError("cannot build the programs: scripts/run installs what they need")
    if not (PROGRAMS / "tercet-roof").exists():
        advice = "set TERCET_BIN to the programs' folder"
        if is_buildable:
            advice = f"run scripts/run, or {advice}"
        elif SCRIPTS.name != "scripts" and not CHOSEN_PROGRAMS:
            advice = f"put them on the PATH, or {advice}"
        raise InputError(f"the programs are not in {PROGRAMS}: {advice}")
