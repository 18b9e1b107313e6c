"""Drawing a field: whole in two dimensions, and on a slice or the surface in three."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .field_file import Array, FieldFile
from .plot_surface import draw_surface, is_wall_field
from .tool import InputError

# A hexahedron in VTK's order, as six tetrahedra round its diagonal.
HEXAHEDRON = [[0, a, b, 6] for a, b in [(1, 2), (2, 3), (3, 7), (7, 4), (4, 5), (5, 1)]]

# Where a plane cuts a tetrahedron whose corners are sorted by height, for 1, 2 or 3 corners below.
CUT_EDGES = {
    1: [[(0, 1), (0, 2), (0, 3)]],
    2: [[(0, 2), (0, 3), (1, 3)], [(0, 2), (1, 3), (1, 2)]],
    3: [[(0, 3), (1, 3), (2, 3)]],
}


@dataclass
class View:
    """What the user asked for. The rest is chosen."""

    normal: str | None
    at: float | None
    surface: bool
    limits: tuple[float, float] | None


def slice_of(cells: Array, heights: Array, values: Array) -> Array:
    """The values at the corners of each triangle where the height is 0."""
    below = heights <= 0 if heights.max() > 0 else heights < 0
    cells = cells[below[cells].any(axis=1) & ~below[cells].all(axis=1)]
    if cells.shape[1] == 8:
        cells = cells[:, HEXAHEDRON].reshape(-1, 4)
    cells = np.take_along_axis(cells, heights[cells].argsort(axis=1), axis=1)
    triangles = []
    for count, patterns in CUT_EDGES.items():
        for edges in patterns:
            low, high = np.moveaxis(cells[below[cells].sum(axis=1) == count][:, edges], 2, 0)
            share = (heights[low] / (heights[low] - heights[high]))[..., None]
            triangles.append(values[low] + share * (values[high] - values[low]))
    return np.concatenate(triangles)


def draw_field(figure: Any, file: FieldFile, name: str | None, view: View) -> None:
    mesh = file.mesh()
    if not mesh:
        raise InputError(f"{file.path}: a frame from --fields-every is needed, with its mesh.h5")
    usual = ("density", "velocity", "density_mean", "velocity_mean")
    name = name or next((field for field in usual if field in file.arrays), usual[0])
    if name not in file.arrays:
        raise InputError(f"{file.path}: no field {name!r}; there are {', '.join(file.arrays)}")
    values = file.arrays[name]
    label = name
    if values.ndim > (2 if "x" in mesh else 1):
        values, label = np.linalg.norm(values, axis=-1), f"|{name}|"
    title = f"{label} at t = {file.attributes['time']:.4g}"
    if view.surface or (view.at is None and (is_wall_field(name) or name == "face")):
        draw_surface(figure, file, name, values, view.normal, view.limits)
        figure.suptitle(f"{title}, from opposite sides")
        return
    normal, at = view.normal or "y", view.at
    axes = figure.subplots()
    if "x" not in mesh:
        points, axis = mesh["points"], "xyz".index(normal)
        at = (points[:, axis].min() + points[:, axis].max()) / 2 if at is None else at
        cut = slice_of(mesh["cells"], points[:, axis] - at, np.column_stack([points, values]))
        if len(cut) == 0:
            raise InputError(f"the plane {normal} = {at} misses the mesh")
        across, up = (k for k in range(3) if k != axis)
        if np.ptp(points[:, up]) > 1.5 * np.ptp(points[:, across]):
            across, up = up, across
        corners = cut.reshape(-1, 4).T
        triangles = np.arange(corners.shape[1]).reshape(-1, 3)
        image = axes.tripcolor(
            corners[across], corners[up], triangles, corners[3], shading="gouraud"
        )
        axes.set(xlabel="xyz"[across], ylabel="xyz"[up], title=f"{title}, {normal} = {at:.3g}")
    else:
        image = axes.pcolormesh(mesh["x"], mesh["y"], values)
        axes.set(xlabel="x", ylabel="y", title=title)
    if view.limits:
        image.set_clim(*view.limits)
    axes.set_aspect("equal")
    axes.margins(0)
    figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)))
