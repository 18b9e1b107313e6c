"""Turns a SimVascular mesh-complete folder into a Gmsh mesh and a deck for tercet-vms."""

from __future__ import annotations

import argparse
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkObject
from vtkmodules.vtkCommonDataModel import (
    VTK_TETRA,
    VTK_TRIANGLE,
    vtkCellTypes,
    vtkStaticPointLocator,
)
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader, vtkXMLUnstructuredGridReader

from .tool import InputError, refuse_to_overwrite, replacing, write_text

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


def triangles_in_volume(face: Piece, volume: Piece) -> Integers:
    """The face's triangles as nodes of the volume: by GlobalNodeID, or else by position."""
    if face.node_ids is not None and volume.node_ids is not None:
        order = np.argsort(volume.node_ids)
        places = np.searchsorted(volume.node_ids, face.node_ids, sorter=order)
        nodes = order[np.minimum(places, len(order) - 1)]
    else:
        locator = vtkStaticPointLocator()
        locator.SetDataSet(volume.data)
        locator.BuildLocator()
        nodes = np.array([locator.FindClosestPoint(point) for point in face.points])
    distances = np.abs(volume.points[nodes] - face.points).max(axis=1)
    # Either file may have rounded the points to single precision or to six digits.
    if not distances.max() <= 1e-5 * np.abs(volume.points).max():
        point = tuple(face.points[distances.argmax()].tolist())
        raise InputError(f"{face.path}: its point {point} does not match {volume.path.name}")
    return np.asarray(nodes[face.cells], dtype=np.int64)


def read_folder(folder: Path) -> tuple[Piece, dict[str, Integers]]:
    volumes = sorted(folder.glob("*.mesh.vtu")) or sorted(folder.glob("*.vtu"))
    if len(volumes) != 1:
        raise InputError(f"{folder}: expected one mesh-complete.mesh.vtu, but found {len(volumes)}")
    paths = sorted(folder.glob("mesh-surfaces/*.vtp"))
    if not paths:
        raise InputError(f"{folder}: there are no faces in mesh-surfaces/*.vtp")
    volume = read_piece(volumes[0])
    faces = {path.stem: triangles_in_volume(read_piece(path), volume) for path in paths}
    # A file such as walls_combined.vtp repeats the triangles of smaller faces.
    seen: set[frozenset[int]] = set()
    for name in sorted(faces, key=lambda name: len(faces[name])):
        triangles = set(map(frozenset, faces[name].tolist()))
        if triangles <= seen:
            del faces[name]
        seen |= triangles
    return volume, faces


def write_msh(path: Path, volume: Piece, faces: dict[str, Integers]) -> None:
    """MSH 2.2. Nodes are numbered from 1 in the order of the volume's points."""
    groups = [(2, group, cells) for group, cells in enumerate(faces.values(), 1)]
    groups.append((4, 1, volume.cells))
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write(f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n{len(faces)}\n")
        file.writelines(f'2 {group} "{name}"\n' for group, name in enumerate(faces, 1))
        file.write(f"$EndPhysicalNames\n$Nodes\n{len(volume.points)}\n")
        tags = np.arange(1, len(volume.points) + 1)
        np.savetxt(file, np.column_stack([tags, volume.points]), fmt="%.17g")
        file.write(f"$EndNodes\n$Elements\n{sum(len(cells) for _, _, cells in groups)}\n")
        first = 1
        for kind, group, cells in groups:
            tags = np.arange(first, first + len(cells))
            row = f"%d {kind} 2 {group} {group}" + " %d" * cells.shape[1]
            np.savetxt(file, np.column_stack([tags, cells + 1]), fmt=row)
            first += len(cells)
        file.write("$EndElements\n")


def area_vectors(points: Reals, triangles: Integers) -> Reals:
    a, b, c = (points[triangles[:, k]] for k in range(3))
    return np.asarray(np.cross(b - a, c - a) / 2, dtype=np.float64)


def choose_inlet(volume: Piece, faces: dict[str, Integers], named: str | None) -> tuple[str, float]:
    """The inlet and its area: the face so named, one called inlet or inflow, or the widest cap."""
    if named is not None and named not in faces:
        raise InputError(f"--inlet: there is no face {named!r}. The faces are {', '.join(faces)}")
    caps = [name for name in faces if not is_wall(name)]
    inlets = [name for name in caps if "inlet" in name.lower() or "inflow" in name.lower()]
    areas = {
        name: float(np.linalg.norm(area_vectors(volume.points, faces[name]), axis=1).sum())
        for name in ([named] if named else inlets or caps)
    }
    if not areas:
        raise InputError("every face is called a wall: name the inlet with --inlet")
    return max(areas.items(), key=lambda item: item[1])


def is_wall(name: str) -> bool:
    return "wall" in name.lower()


def toml_text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def deck_text(mesh: Path, types: dict[str, str], inflow: str) -> str:
    tables = [
        "# Check the units, the fluid and the type of each face: they are guesses.\n"
        f"[mesh]\nfile = {toml_text(mesh.name)}",
        "[fluid]  # blood in cm, g and s\ndensity = 1.06\ndynamic_viscosity = 0.04",
        "[time]\nend = 1",
    ]
    for name, kind in types.items():
        tables.append(f'[boundary.{toml_text(name)}]\ntype = "{kind}"')
        if kind == "inflow":
            tables[-1] += f"\n{inflow}"
    return "\n\n".join(tables) + "\n"


def import_folder(options: argparse.Namespace) -> None:
    folder: Path = options.folder
    if (folder / "mesh-complete").is_dir():
        folder /= "mesh-complete"
    if not options.output.name:
        raise InputError(f"{options.output}: name the mesh, as in NAME.msh")
    mesh: Path = options.output.with_suffix(".msh")
    deck = mesh.with_suffix(".toml")
    if options.waveform and not options.waveform.is_file():
        raise InputError(f"{options.waveform}: there is no such file")
    pieces = [*folder.glob("*.vtu"), *folder.glob("mesh-surfaces/*.vtp")]
    refuse_to_overwrite(mesh, [options.waveform, *pieces])
    if mesh.exists() and deck.exists() and mesh.samefile(deck):
        raise InputError(f"{mesh} and {deck} are one file: give another name")
    if mesh.exists() and not options.force:
        raise InputError(f"{mesh} exists: give another name, or --force to replace it")

    volume, faces = read_folder(folder)
    inlet, area = choose_inlet(volume, faces, options.inlet)
    types = {name: "wall" if is_wall(name) else "outflow" for name in faces} | {inlet: "inflow"}
    mesh.parent.mkdir(parents=True, exist_ok=True)
    write_msh(mesh, volume, faces)
    print(f"{mesh}: {len(volume.points)} nodes, {len(volume.cells)} tetrahedra")
    for name, triangles in faces.items():
        print(f"  {name}: {len(triangles)} triangles, {types[name]}")

    if deck.exists():
        print(f"{deck} exists, and is kept as it is")
        return
    inflow = f"flow_rate = {area:.3g}  # a mean speed of 1"
    if options.waveform:
        relative = os.path.relpath(options.waveform.resolve(), deck.resolve().parent)
        inflow = f"waveform = {toml_text(relative)}"
    write_text(deck, deck_text(mesh, types, inflow))
    print(f"{deck}: check it, then run it with tercet-vms")


def main() -> int:
    parser = argparse.ArgumentParser(prog="import-simvascular", description=__doc__)
    parser.add_argument("folder", type=Path, help="the mesh-complete folder")
    parser.add_argument("output", type=Path, help="NAME.msh, beside which NAME.toml is written")
    parser.add_argument("--waveform", type=Path, help="the inlet's .flow file")
    parser.add_argument("--inlet", help="the face that the flow enters by")
    parser.add_argument("--force", action="store_true", help="replace the mesh if it exists")
    options = parser.parse_args()
    vtkObject.GlobalWarningDisplayOff()
    import_folder(options)
    return 0
