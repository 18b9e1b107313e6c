import itertools

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import (
    VTK_QUADRATIC_TETRA,
    VTK_TETRA,
    VTK_TRIANGLE,
    vtkPolyData,
    vtkUnstructuredGrid,
)
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter, vtkXMLUnstructuredGridWriter
from workspace import ROOT, WorkspaceTest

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


FACES = {
    "cap_inlet": triangles_at((2, 0)),
    'cap "b".x': triangles_at((2, 1)),
    "wall_x": triangles_at((0, 0), (0, 1)),
    "wall_y": triangles_at((1, 0), (1, 1)),
}
FACES["walls_combined"] = FACES["wall_x"] + FACES["wall_y"]


def write_piece(path, cells, kind, first_id):
    nodes, local = np.unique(cells, return_inverse=True)
    data = vtkPolyData() if kind == VTK_TRIANGLE else vtkUnstructuredGrid()
    data.SetPoints(vtkPoints())
    data.GetPoints().SetData(numpy_to_vtk(POINTS[nodes].astype(np.float32), deep=True))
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


class ImportSimvascular(WorkspaceTest):
    def write_folder(self, volume_ids=1, face_ids=1):
        surfaces = self.here / "mesh-complete/mesh-surfaces"
        surfaces.mkdir(parents=True, exist_ok=True)
        self.volume = surfaces.parent / "mesh-complete.mesh.vtu"
        write_piece(self.volume, TETRAHEDRA, VTK_TETRA, volume_ids)
        for name, triangles in FACES.items():
            write_piece(surfaces / f"{name}.vtp", triangles, VTK_TRIANGLE, face_ids)

    def run_import(self, *options, status=0):
        return self.script(
            "import-simvascular", "mesh-complete", "case/a.msh", *options, status=status
        )

    def test_gives_a_deck_that_runs(self):
        self.write_folder()
        (self.here / "in.flow").write_text("2 1\n0 -3\n1 -3\n")
        self.run_import("--waveform", "in.flow")
        results = self.report_of("vms", "case/a.toml")["results"]
        self.assertAlmostEqual(results["volume"], 1, 14)
        self.assertAlmostEqual(results["faces"]["cap_inlet"]["flow_rate"], -3, 13)
        self.assertGreater(results["faces"]['cap "b".x']["flow_rate"], 2)
        self.assertNotIn("walls_combined", results["faces"])

    def test_links_faces_by_any_numbering_or_by_position(self):
        meshes = set()
        for ids in [(1, 1), (0, 0), (500, 500), (1, None), (None, 1)]:
            self.write_folder(*ids)
            self.run_import("--force")
            meshes.add((self.here / "case/a.msh").read_text())
        self.assertEqual(len(meshes), 1)

    def test_keeps_what_exists(self):
        self.write_folder()
        self.run_import()
        (self.here / "case/a.toml").write_text("edited")
        self.assertIn("--force", self.run_import(status=2))
        self.run_import("--force")
        self.assertEqual((self.here / "case/a.toml").read_text(), "edited")

    def test_overwrites_no_input(self):
        self.write_folder()
        (self.here / "case").mkdir()
        mesh = self.here / "case/a.msh"
        mesh.symlink_to(self.volume)
        self.assertIn("would overwrite", self.run_import("--force", status=2))
        mesh.unlink()
        mesh.write_text("0 1\n1 1\n")
        self.assertIn("would overwrite", self.run_import("--force", "--waveform", mesh, status=2))
        self.assertEqual(mesh.read_text(), "0 1\n1 1\n")

    def test_a_closed_pipe_loses_no_file(self):
        self.write_folder()
        self.assertEqual(self.status_unread("import-simvascular", "mesh-complete", "case/a"), 0)
        self.assertEqual({path.name for path in self.here.glob("case/*")}, {"a.msh", "a.toml"})

    def test_a_failed_write_keeps_the_earlier_mesh(self):
        self.write_folder()
        self.run_import()
        before = {path: path.read_bytes() for path in self.here.glob("case/*")}
        command = [ROOT / "scripts/import-simvascular", "mesh-complete", "case/a.msh", "--force"]
        self.assertIn("a.msh", self.run_command("prlimit", "--fsize=500", *command, status=2))
        self.assertEqual({path: path.read_bytes() for path in self.here.glob("case/*")}, before)

    def test_refuses_bad_files(self):
        self.assertIn("expected one mesh-complete.mesh.vtu", self.run_import(status=2))
        self.write_folder(1, 0)
        self.assertIn("does not match", self.run_import(status=2))
        self.write_folder()
        self.assertIn("The faces are", self.run_import("--inlet", "none", status=2))
        self.volume.write_bytes(self.volume.read_bytes()[:-200])
        self.assertIn("truncated", self.run_import(status=2))
        write_piece(self.volume, [range(10)], VTK_QUADRATIC_TETRA, 1)
        self.assertIn("QuadraticTetra", self.run_import(status=2))
        self.volume.write_text("version https://git-lfs.github.com/spec/v1\n")
        self.assertIn("Git LFS pointer", self.run_import(status=2))
        self.assertFalse((self.here / "case").exists())
