"""Reading a SimVascular mesh-complete folder, and writing it as a Gmsh mesh."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import (
    VTK_TETRA,
    VTK_TRIANGLE,
    vtkCellTypes,
    vtkStaticPointLocator,
)
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader, vtkXMLUnstructuredGridReader

from ..tool import InputError, replacing, warn
from .text import visible_files

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]


@dataclass
class Piece:
    """The volume or a face, as one file holds it."""

    path: Path
    data: Any
    points: Reals
    cells: Integers
    node_ids: Integers | None


def read_piece(path: Path) -> Piece:
    with path.open("rb") as file:
        if file.read(24).startswith(b"version https://git-lfs"):
            raise InputError(f"{path}: this is a Git LFS pointer, not a mesh: run git lfs pull")
    is_volume = path.suffix == ".vtu"
    reader = vtkXMLUnstructuredGridReader() if is_volume else vtkXMLPolyDataReader()
    errors = []
    reader.AddObserver("ErrorEvent", lambda *_: errors.append(True))
    reader.SetFileName(str(path))
    reader.Update()
    data = reader.GetOutput()
    if errors or data.GetNumberOfCells() == 0:
        raise InputError(f"{path}: VTK finds no cells in this file: it is damaged or truncated")

    types = vtkCellTypes()
    data.GetCellTypes(types)
    for kind in map(types.GetCellType, range(types.GetNumberOfTypes())):
        if kind != (VTK_TETRA if is_volume else VTK_TRIANGLE):
            name = vtkCellTypes.GetClassNameFromTypeId(kind).removeprefix("vtk")
            raise InputError(f"{path}: it has {name} cells, but a mesh must be linear tetrahedra")

    cells = vtk_to_numpy((data.GetCells() if is_volume else data.GetPolys()).GetConnectivityArray())
    points = vtk_to_numpy(data.GetPoints().GetData()).astype(np.float64)
    if cells.min() < 0 or cells.max() >= len(points):
        raise InputError(f"{path}: a cell uses a point that the file lacks")
    ids = data.GetPointData().GetArray("GlobalNodeID")
    return Piece(
        path,
        data,
        points,
        cells.astype(np.int64).reshape(-1, 4 if is_volume else 3),
        vtk_to_numpy(ids).astype(np.int64) if ids else None,
    )


@dataclass
class Mesh:
    points: Reals
    tetrahedra: Integers
    faces: dict[str, Integers]  # no triangle is in two
    combined_walls: set[str]  # the faces that lie in a walls_combined*.vtp

    def area_vectors(self, face: str) -> Reals:
        """Each may point in or out."""
        a, b, c = self.points[self.faces[face].T]
        return np.asarray(np.cross(b - a, c - a) / 2, dtype=np.float64)

    def area(self, face: str) -> float:
        return float(np.linalg.norm(self.area_vectors(face), axis=1).sum())


def triangles_in_volume(face: Piece, volume: Piece) -> Integers:
    """The face's triangles as nodes of the volume: by GlobalNodeID if right, else by position."""
    # Either file may have rounded the points to single precision or to six digits.
    tolerance = 1e-5 * np.abs(volume.points).max()
    if face.node_ids is not None and volume.node_ids is not None:
        order = np.argsort(volume.node_ids)
        places = np.searchsorted(volume.node_ids, face.node_ids, sorter=order)
        nodes = order[np.minimum(places, len(order) - 1)]
        if np.abs(volume.points[nodes] - face.points).max() <= tolerance:
            return np.asarray(nodes[face.cells], dtype=np.int64)
    locator = vtkStaticPointLocator()
    locator.SetDataSet(volume.data)
    locator.BuildLocator()
    nodes = np.array([locator.FindClosestPoint(point) for point in face.points])
    distances = np.abs(volume.points[nodes] - face.points).max(axis=1)
    if not distances.max() <= tolerance:
        point = tuple(face.points[distances.argmax()].tolist())
        raise InputError(f"{face.path}: its point {point} does not match {volume.path.name}")
    return np.asarray(nodes[face.cells], dtype=np.int64)


def mesh_files(folder: Path) -> list[Path]:
    patterns = ("*.vtu", "mesh-surfaces/*.vtp", "walls_combined*.vtp")
    return [path for pattern in patterns for path in visible_files(folder, pattern)]


def is_combined(name: str) -> bool:
    return name.startswith("walls_combined")


def without_repeats(points: Reals, tetrahedra: Integers, faces: dict[str, Integers]) -> Mesh:
    """A triangle stays in the smallest face that has it, and last of all in walls_combined."""
    keys = {name: list(map(frozenset, triangles.tolist())) for name, triangles in faces.items()}
    combined = {key for name in filter(is_combined, faces) for key in keys[name]}
    walls = {name for name in faces if combined.issuperset(keys[name])}
    seen: set[frozenset[int]] = set()
    for name in sorted(faces, key=lambda name: (is_combined(name), len(faces[name]))):
        faces[name] = faces[name][[key not in seen for key in keys[name]]]
        seen.update(keys[name])
    kept = {name: triangles for name, triangles in faces.items() if len(triangles) > 0}
    return Mesh(points, tetrahedra, kept, walls)


def read_folder(folder: Path) -> Mesh:
    volumes = visible_files(folder, "*.mesh.vtu") or visible_files(folder, "*.vtu")
    if len(volumes) != 1:
        raise InputError(f"{folder}: expected one mesh-complete.mesh.vtu, but found {len(volumes)}")
    paths = visible_files(folder, "mesh-surfaces/*.vtp")
    if not paths:
        raise InputError(f"{folder}: there are no faces in mesh-surfaces/*.vtp")
    volume = read_piece(volumes[0])
    faces = {path.stem: triangles_in_volume(read_piece(path), volume) for path in paths}
    for path in visible_files(folder, "walls_combined*.vtp"):
        try:
            faces.setdefault(path.stem, triangles_in_volume(read_piece(path), volume))
        except InputError as error:  # mesh-surfaces may well hold every wall
            warn(f"{error}. It is left out")
    for name in faces:
        if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
            raise InputError(
                f"{folder}: the face name {name!r} is not plain UTF-8: rename its file"
            )
    return without_repeats(volume.points, volume.cells, faces)


def write_msh(path: Path, mesh: Mesh) -> None:
    """MSH 2.2. Nodes are numbered from 1 in the order of the volume's points."""
    groups = [(2, group, cells) for group, cells in enumerate(mesh.faces.values(), 1)]
    groups.append((4, 1, mesh.tetrahedra))
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write(f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n{len(mesh.faces)}\n")
        file.writelines(f'2 {group} "{name}"\n' for group, name in enumerate(mesh.faces, 1))
        file.write(f"$EndPhysicalNames\n$Nodes\n{len(mesh.points)}\n")
        tags = np.arange(1, len(mesh.points) + 1)
        np.savetxt(file, np.column_stack([tags, mesh.points]), fmt="%.17g")
        file.write(f"$EndNodes\n$Elements\n{sum(len(cells) for _, _, cells in groups)}\n")
        first = 1
        for kind, group, cells in groups:
            tags = np.arange(first, first + len(cells))
            row = f"%d {kind} 2 {group} {group}" + " %d" * cells.shape[1]
            np.savetxt(file, np.column_stack([tags, cells + 1]), fmt=row)
            first += len(cells)
        file.write("$EndElements\n")
