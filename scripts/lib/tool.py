"""What all the tools share: their errors, and reading reports and references."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

# The source tree, or PREFIX/share/tercet.
ROOT = Path(__file__).resolve().parents[2]
BUILT = ROOT / "build/bin" if (ROOT / "CMakeLists.txt").exists() else ROOT.parents[1] / "bin"
PROGRAMS = Path(os.environ.get("TERCET_BIN", BUILT))

# The keys of a reference that are no quantities.
NOTES = ("source", "rel_tol", "abs_tol", "measured_spread", "per_copy")

Json = dict[str, Any]


class InputError(Exception):
    """A fault in the user's files or options."""


def run_tool(main: Callable[[], int]) -> NoReturn:
    try:
        sys.exit(main())
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def read_json(path: Path) -> Json:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path}: this is not valid JSON: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected a JSON object")
    return content


def flattened(group: Json, prefix: str = "") -> Json:
    """Nested quantities by their dotted names. One with a "value" keeps its own tolerances."""
    flat: Json = {}
    for name, entry in group.items():
        if isinstance(entry, dict) and isinstance(entry.get("value", {}), dict):
            flat |= flattened(entry, f"{prefix}{name}.")
        else:
            flat[prefix + name] = entry
    return flat
