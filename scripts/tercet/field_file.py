"""Reading the HDF5 files that docs/files.md describes."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from .migration import names_it_may_lack
from .reference import precision_in
from .tool import InputError, refuse_utf16

Array = NDArray[Any]


@dataclass
class FieldFile:
    path: Path
    attributes: dict[str, Any]
    arrays: dict[str, Array]
    may_lack: str  # a pattern of the fields and results that its release did not have

    @property
    def precision(self) -> str:
        """Of the arithmetic: double, single or mixed. The arrays hold doubles in any case."""
        return precision_in(self.path, self.attributes)

    def is_on_cells(self, name: str) -> bool:
        return name in self.attributes.get("cell_fields", "").split()

    def mesh(self) -> dict[str, Array]:
        """Empty for a checkpoint, or for a frame that was moved away from its mesh."""
        path = self.path.with_name("mesh.h5")
        if "mesh_checksum" not in self.attributes or not path.exists():
            return {}
        mesh = read_field_file(path)
        is_ours = mesh.attributes.get("checksum") == self.attributes["mesh_checksum"]
        return mesh.arrays if is_ours else {}


def is_field_file(path: Path) -> bool:
    return path.is_dir() or path.suffix == ".xdmf" or path.suffix == ".h5" or h5py.is_hdf5(path)


def read_field_file(path: Path) -> FieldFile:
    """A series, named by its folder or its .xdmf file, stands for its last frame."""
    if path.suffix == ".xdmf":
        text = path.read_bytes()
        refuse_utf16(path, text)
        parts = os.fsdecode(text).split('">')
        frames = [part.partition(":/")[0] for part in parts if ".h5:/" in part]
        if not frames:
            raise InputError(f"{path}: the series has no frames")
        path = path.parent / frames[-1]
    elif path.is_dir():
        return read_field_file(Path(f"{path.resolve()}.xdmf"))
    try:
        with h5py.File(path, locking=False) as file:
            attributes = {
                name: value.decode(errors="replace") if isinstance(value, bytes) else value
                for name, value in file.attrs.items()
            }
            if not str(attributes.get("format")).startswith("tercet "):
                raise InputError(f"{path}: this is not a field file or checkpoint of Tercet")
            arrays = {name: np.asarray(file[name][()]) for name in file}
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{path}: cannot read it: {error}") from error
    for name, array in arrays.items():
        if array.ndim == 0 or array.dtype.kind not in "fiu":
            raise InputError(f"{path}: {name!r} is not an array of numbers")
    return FieldFile(
        path, attributes, arrays, names_it_may_lack(path, attributes.get("format_version"))
    )


def position_of(mesh: dict[str, Array], on_cells: bool, index: tuple[int, ...]) -> Array:
    """Of a point, or of the centre of a cell."""
    if "x" not in mesh:
        points = mesh["points"][mesh["cells"][index[0]] if on_cells else [index[0]]]
        return np.asarray(points.mean(axis=0))
    j, i = index[:2]
    return np.array(
        [mesh["x"][i : i + 1 + on_cells].mean(), mesh["y"][j : j + 1 + on_cells].mean()]
    )
