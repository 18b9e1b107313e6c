"""Drawing a field on the boundary of a mesh of tetrahedra, from two opposite sides."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.patches import Patch

from .field_file import Array, FieldFile
from .tool import InputError

WALL_FIELDS = ("wall_shear", "tawss", "osi", "rrt")
GREY = (0.8, 0.8, 0.8, 1)
TILT = np.radians(20)

# They face outwards if the tetrahedron's volume is positive, as it is in a field file.
SIDES = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]]


def is_wall_field(name: str) -> bool:
    return name.removesuffix("_mean").removesuffix("_variance") in WALL_FIELDS


def boundary_of(cells: Array, labels: Array | None) -> Array:
    triangles: Array = cells[:, SIDES].reshape(-1, 3)
    if labels is not None:
        triangles = triangles[(labels[triangles] > 0).all(axis=1)]
    keys = np.sort(triangles, axis=1)
    order = np.lexsort(keys.T)
    differs = np.r_[True, np.diff(keys[order], axis=0).any(axis=1), True]
    return np.asarray(triangles[order[differs[:-1] & differs[1:]]])


def nodes_with_shear(file: FieldFile) -> Array:
    """Wall fields have no value off the walls and on the rims of caps, and hold 0 there."""
    fields = [array for name, array in file.arrays.items() if is_wall_field(name)]
    return np.asarray((np.column_stack(fields) != 0).any(axis=1))


def face_names(file: FieldFile) -> dict[int, str]:
    labels = {key.removeprefix("face."): name for key, name in file.attributes.items()}
    return {int(number): str(name) for number, name in labels.items() if number.isdecimal()}


def triangle_values(file: FieldFile, name: str, values: Array, triangles: Array) -> Array:
    """The mean of the corners that have a value, or NaN."""
    known = ~np.isnan(values[triangles])
    if is_wall_field(name):
        on_wall = nodes_with_shear(file)
        known &= on_wall[triangles]
        if "face" in file.arrays:
            labels = file.arrays["face"]
            known &= np.isin(labels, labels[on_wall])[triangles].all(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(known, values[triangles], 0).sum(axis=1) / known.sum(axis=1))


def colour_range(name: str, values: Array, areas: Array) -> tuple[float, float]:
    """Without the 2% of the area at each end, where a corner or a stagnant spot would rule."""
    if name == "osi":
        return 0, 0.5
    order = np.argsort(values)
    shares = np.cumsum(areas[order]) / areas.sum()
    low, high = np.interp([0.02, 0.98], shares, values[order])
    return (0 if is_wall_field(name) else low), high


def best_view(points: Array, normals: Array) -> Array:
    """Rows that point right, up and at the viewer, who sees the most area, its long way across."""
    areas = np.linalg.norm(normals, axis=1)
    facing = np.linalg.eigh((normals.T / areas) @ normals)[1]
    plane, towards = facing[:, :2], facing[:, 2]
    right = plane @ np.linalg.eigh(np.cov((points @ plane).T))[1][:, 1]
    right, towards = (axis * np.sign(axis[np.abs(axis).argmax()]) for axis in (right, towards))
    up = np.cross(towards, right)
    cos, sin = np.cos(TILT), np.sin(TILT)  # a view square to a flat wall would show no depth
    right, towards = cos * right - sin * towards, sin * right + cos * towards
    return np.array([right, cos * up - sin * towards, sin * up + cos * towards])


def view_along(points: Array, normal: str) -> Array:
    towards = np.eye(3)["xyz".index(normal)]
    right = np.eye(3)[np.argmax(np.where(towards, -1, np.ptp(points, axis=0)))]
    return np.array([right, np.cross(towards, right), towards])


def draw_side(axes: Any, view: Array, corners: Array, normals: Array, colours: Array) -> None:
    seen: Any = corners @ view.T
    light = normals @ view[2] / np.linalg.norm(normals, axis=1)
    order = np.argsort(seen[:, :, 2].mean(axis=1))
    order = order[light[order] > 0]
    shaded = colours[order, :3] * (0.7 + 0.3 * light[order, None].clip(max=1))
    axes.add_collection(
        PolyCollection(
            seen[order, :, :2], facecolors=shaded, edgecolors=shaded, lw=0.3, rasterized=True
        )
    )
    axes.autoscale()
    axes.set_aspect("equal")
    axes.set_axis_off()
    for letter, direction in zip("xyz", view[:2].T):
        if np.linalg.norm(direction) > 0.3:
            axes.annotate(
                letter,
                (-0.07, 0.5),
                28 * direction,
                "axes fraction",
                "offset points",
                {"arrowstyle": "<-", "shrinkA": 0, "shrinkB": 0},
                ha="center",
                va="center",
            )


def face_colours(figure: Any, file: FieldFile, triangles: Array) -> Array:
    """A rim's nodes have the wall's number, so a triangle goes by a corner off the walls if any."""
    labels = file.arrays["face"].astype(int)
    corners = labels[triangles]
    sheared = np.bincount(labels, weights=nodes_with_shear(file))
    ranks = np.bincount(labels) + len(labels) * (sheared > 0)  # among equals, the smaller face
    numbers = corners[np.arange(len(corners)), ranks[corners].argmin(axis=1)]
    palette = ScalarMappable(Normalize(0, 20), "tab20")
    colours = palette.to_rgba((2 * (numbers - 1) + (numbers - 1) // 10 % 2) % 20 + 0.5)
    names = face_names(file)
    shown, firsts = np.unique(numbers, return_index=True)
    figure.legend(
        [Patch(color=colours[first]) for first in firsts],
        [names.get(number, str(number)) for number in shown],
        loc="center left",
        bbox_to_anchor=(1, 0.5),
    )
    return np.asarray(colours)


def draw_surface(
    figure: Any,
    file: FieldFile,
    name: str,
    values: Array,
    normal: str | None,
    limits: tuple[float, float] | None,
) -> None:
    mesh = file.mesh()
    if "x" in mesh or mesh["cells"].shape[1] != 4:
        raise InputError(f"{file.path}: only a mesh of tetrahedra can be drawn as a surface")
    triangles = boundary_of(mesh["cells"], file.arrays.get("face"))
    corners = mesh["points"][triangles].astype(float)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    means = triangle_values(file, name, values, triangles)
    known = np.isfinite(means)
    if not known.any():
        raise InputError(f"{file.path}: {name} has no value on any wall in this frame")

    points = corners.mean(axis=1)
    view = view_along(points, normal) if normal else best_view(points, normals[known])
    width, height = np.ptp(corners.reshape(-1, 3) @ view[:2].T, axis=0)
    is_long = width > 1.5 * height
    figure.set_size_inches((10, 1 + 16 * max(height / width, 0.12)) if is_long else (11, 5))
    sides = figure.subplots(2, 1) if is_long else figure.subplots(1, 2)
    if name == "face":
        colours = face_colours(figure, file, triangles)
    else:
        areas = np.linalg.norm(normals[known], axis=1)
        low, high = limits or colour_range(name, means[known], areas)
        scale = ScalarMappable(Normalize(low, high), "viridis")
        beyond = int(np.nanmin(means) < low) + 2 * int(np.nanmax(means) > high)
        figure.colorbar(scale, ax=sides, extend=("neither", "min", "max", "both")[beyond])
        colours = np.where(np.isnan(means)[:, None], GREY, scale.to_rgba(means.clip(low, high)))
    behind = view * ([[1], [-1], [-1]] if is_long else [[-1], [1], [-1]])
    for axes, side in zip(sides, (view, behind)):
        draw_side(axes, side, corners, normals, colours)
