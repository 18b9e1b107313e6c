"""Deciding which faces are walls, inlets and outlets."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np

from ..tool import InputError, warn
from .job import Condition, Job
from .mesh import Mesh

CAP_NAME = re.compile(r"(?<![a-z])cap(?![a-z])|(in|out)(let|flow)", re.IGNORECASE)
INLET_NAME = re.compile(r"in(let|flow)", re.IGNORECASE)
WALL_NAME = re.compile(r"(?!cap[^a-z]).*wall", re.IGNORECASE)

# The mean square of the normals' part along their main direction: 1 on a plane, 0.5 on a tube.
LEAST_FLATNESS = 0.9


def is_flat(mesh: Mesh, face: str) -> bool:
    vectors = mesh.area_vectors(face)
    areas = np.linalg.norm(vectors, axis=1)
    spread = (vectors.T / np.where(areas > 0, areas, 1)) @ vectors
    return bool(np.linalg.eigvalsh(spread)[-1] >= LEAST_FLATNESS * areas.sum())


def edges_of(mesh: Mesh, face: str) -> set[int]:
    ends = np.sort(mesh.faces[face][:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2), axis=1)
    return set((ends @ [len(mesh.points), 1]).tolist())


def is_tube(mesh: Mesh, face: str) -> bool:
    """Curved and with a hole, by its Euler characteristic. A coarse cap may be merely curved."""
    triangles = mesh.faces[face]
    characteristic = len(np.unique(triangles)) - len(edges_of(mesh, face)) + len(triangles)
    return characteristic < 1 and not is_flat(mesh, face)


def why_wall(mesh: Mesh, face: str, cap_edges: set[int]) -> str | None:
    if face in mesh.combined_walls:
        return "in walls_combined"
    if WALL_NAME.match(face):
        return "by its name"
    if CAP_NAME.search(face):
        return "a tube" if is_tube(mesh, face) else None
    if not is_flat(mesh, face):
        return "curved"
    if not mesh.combined_walls and cap_edges & edges_of(mesh, face):
        return "it borders a cap"
    return None


def refuse_unknown(mesh: Mesh, face: str, place: str) -> None:
    if face not in mesh.faces:
        raise InputError(
            f"{place}: there is no face {face!r}. The faces are {', '.join(mesh.faces)}"
        )


def given_conditions(
    mesh: Mesh, job: Job, inlets: Iterable[str], walls: Iterable[str], outlets: Iterable[str]
) -> dict[str, Condition]:
    """An option overrules the files, but keeps their values if it agrees with them."""
    for face, condition in job.faces.items():
        if condition.type != "wall":  # walls_combined, or a solid's face, may be no face of ours
            refuse_unknown(mesh, face, condition.reason)
    given = {face: condition for face, condition in job.faces.items() if face in mesh.faces}
    options: dict[str, str] = {}
    for option, faces, types in (
        ("--inlet", inlets, ["inflow"]),
        ("--wall", walls, ["wall"]),
        ("--outlet", outlets, ["outflow", "resistance", "rcr"]),
    ):
        for face in faces:
            refuse_unknown(mesh, face, option)
            if options.setdefault(face, option) != option:
                raise InputError(f"{face!r} is given to both {options[face]} and {option}")
            if face not in given or given[face].type not in types:
                given[face] = Condition(types[0], reason=option)
    return given


def type_faces(
    mesh: Mesh, given: dict[str, Condition], seek_inlets: bool, has_force: bool
) -> dict[str, Condition]:
    """Adds a guess for each face that is not given."""
    pressures = [condition for condition in given.values() if condition.has_pressure]
    is_driven = has_force or bool(pressures)
    if is_driven and all(condition.type != "inflow" for condition in given.values()):
        # Under suction or a force alone, an open face that is named an inlet is one already.
        seek_inlets &= any(c.waveform or float(c.keys["pressure"]) > 0 for c in pressures)
    named_caps = [f for f in mesh.faces if CAP_NAME.search(f) and not why_wall(mesh, f, set())]
    given_caps = [face for face, condition in given.items() if condition.type != "wall"]
    cap_edges = {edge for face in named_caps + given_caps for edge in edges_of(mesh, face)}
    faces = dict(given)
    for face in mesh.faces.keys() - given.keys():
        if reason := why_wall(mesh, face, cap_edges):
            faces[face] = Condition("wall", reason=reason)
        elif seek_inlets and INLET_NAME.search(face):
            faces[face] = Condition("inflow", reason="by its name")
        else:
            faces[face] = Condition("outflow", reason="a cap")
    if not is_driven and all(condition.type != "inflow" for condition in faces.values()):
        caps = [f for f in mesh.faces if f not in given and faces[f].type == "outflow"]
        if not caps:
            raise InputError("no face is left to be the inlet: name it with --inlet")
        unnamed = [f for f in caps if not re.search("out(let|flow)", f, re.IGNORECASE)]
        faces[max(unnamed or caps, key=mesh.area)] = Condition("inflow", reason="the widest cap")
    if all(condition.type in ("wall", "inflow") for condition in faces.values()):
        # SimVascular calls the ends of a vessel named inlet cap_inlet and cap_inlet_2.
        inlets = [face for face in mesh.faces if faces[face].type == "inflow"]
        guesses = [face for face in inlets if face not in given]
        if len(inlets) > 1 and guesses:
            faces[min(guesses, key=mesh.area)] = Condition("outflow", reason="the narrowest cap")
        else:
            warn("no face is an outlet, so the flow cannot leave: name one with --outlet")
    return {face: faces[face] for face in mesh.faces}
