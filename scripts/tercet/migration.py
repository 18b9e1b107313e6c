"""The one place that brings what an earlier release stored up to date, as it is opened."""

from pathlib import Path
from typing import Any

from .tool import InputError, Json, blaming

SCHEMA = 2  # of reports and benchmark results, and the version of field files

# The results and fields that a run of version 1 may lack.
LATER_NAMES = (
    r"volume|pressure_iterations|flow_imbalance|(mass|energy)_drift|face"
    r"|faces\..+\.(force_[xyz]|wall_shear_by_gradient|(wall_shear|tawss)_by_reaction)"
)
# What these workloads ran while a row of results named no deck.
FIRST_DECKS = {"hydro-fused": "a shock tube", "hydro-staged": "a shock tube", "vms": "a duct"}


def is_old(path: Path, version: Any) -> bool:
    with blaming(path, "its version must be a number"):
        if version > SCHEMA:
            raise InputError(f"{path}: it is from a later release")
    return bool(version == 1)


def names_it_may_lack(path: Path, version: Any) -> str:
    """A pattern, for a report or field file of this version."""
    return LATER_NAMES if is_old(path, version) else ""


def upgrade_results(path: Path, results: Json) -> None:
    if is_old(path, results.get("schema", 1)):
        for row in results["rows"]:
            if "deck" not in row:  # then its seconds are not those of its score's run
                row["is_timed_apart"] = True
            if row["workload"] in FIRST_DECKS:
                row.setdefault("deck", FIRST_DECKS[row["workload"]])
