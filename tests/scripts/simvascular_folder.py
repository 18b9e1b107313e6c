"""Writing small mesh-complete folders, and importing them."""

import contextlib
import io
import itertools
import sys
from unittest import mock

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import VTK_TETRA, VTK_TRIANGLE, vtkPolyData, vtkUnstructuredGrid
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter, vtkXMLUnstructuredGridWriter
from workspace import PROGRAMS, ROOT, WorkspaceTest

sys.path.insert(0, str(ROOT / "scripts"))
from tercet import import_simvascular
from tercet.tool import InputError

# The unit cube as 2 x 2 x 2 cells of six tetrahedra, half of them inverted.
POINTS = np.array(list(itertools.product([0, 0.5, 1], repeat=3)))
TETRAHEDRA = [
    np.cumsum([np.dot(cell, [9, 3, 1]), *path])
    for cell in itertools.product([0, 1], repeat=3)
    for path in itertools.permutations([9, 3, 1])
]


def triangles_at(*sides):
    triangles = [list(t) for cell in TETRAHEDRA for t in itertools.combinations(cell, 3)]
    return [t for t in triangles for axis, at in sides if (POINTS[t, axis] == at).all()]


LEFT, RIGHT, FRONT, BACK, BOTTOM, TOP = (triangles_at((k // 2, k % 2)) for k in range(6))
TUBE = LEFT + RIGHT + FRONT + BACK


def write_piece(path, cells, kind, first_id, points=POINTS):
    nodes, local = np.unique(cells, return_inverse=True)
    data = vtkPolyData() if kind == VTK_TRIANGLE else vtkUnstructuredGrid()
    data.SetPoints(vtkPoints())
    data.GetPoints().SetData(numpy_to_vtk(points[nodes].astype(np.float32), deep=True))
    data.Allocate(len(cells))
    for cell in local.reshape(len(cells), -1):
        data.InsertNextCell(kind, len(cell), cell.tolist())
    if first_id is not None:
        ids = numpy_to_vtk(first_id + 26 - nodes, deep=True)
        ids.SetName("GlobalNodeID")
        data.GetPointData().AddArray(ids)
    writer = vtkXMLPolyDataWriter() if kind == VTK_TRIANGLE else vtkXMLUnstructuredGridWriter()
    writer.SetEncodeAppendedData(kind == VTK_TRIANGLE)
    writer.SetFileName(str(path))
    writer.SetInputData(data)
    writer.Write()


class FolderTest(WorkspaceTest):
    def write_folder(self, faces, volume_ids=1, face_ids=1, points=POINTS):
        surfaces = self.here / "mesh-complete/mesh-surfaces"
        surfaces.mkdir(parents=True, exist_ok=True)
        for path in self.here.glob("mesh-complete/**/*.vtp"):
            path.unlink()
        self.volume = surfaces.parent / "mesh-complete.mesh.vtu"
        write_piece(self.volume, TETRAHEDRA, VTK_TETRA, volume_ids, points)
        for name, triangles in faces.items():
            write_piece(surfaces / f"{name}.vtp", triangles, VTK_TRIANGLE, face_ids, points)

    def write(self, name, text):
        (self.here / name).write_bytes(text.encode())
        return self.here / name

    def import_here(self, name, *options):
        """In this process, which is quick."""
        words = ["import", self.here / "mesh-complete", self.here / name, *options]
        output = io.StringIO()
        arguments = mock.patch("sys.argv", list(map(str, words)))
        with arguments, contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            import_simvascular.main()
        self.output = output.getvalue()

    def deck(self, *options):
        """Imports, and gives the keys of each table, as text."""
        deck = self.here / "a.toml"
        deck.unlink(missing_ok=True)
        self.import_here(deck, "--force", *options)
        tables = {}
        for line in deck.read_text().splitlines():
            if line.startswith("["):
                table = tables[line[1:].split("]")[0].removeprefix("boundary.").strip('"')] = {}
            elif " = " in line:
                key, value = line.split(" = ", 1)
                table[key] = value.strip('"')
        return tables

    def results(self, *options):
        return self.report_of("vms", "a.toml", "--backend", "cpu", *options)["results"]

    def refusal_of_deck(self):
        return self.run_command(PROGRAMS / "tercet-vms", "a.toml", status=2)

    def assert_refused(self, pattern, *options):
        (self.here / "a.msh").unlink(missing_ok=True)
        with self.assertRaisesRegex(InputError, pattern):
            self.deck(*options)
        self.assertEqual(list(self.here.glob("a.*")), [])
