"""Field files through VTK's XDMF reader, and through compare and plot."""

import json

import h5py
import numpy as np
from matplotlib.image import imread
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader
from workspace import MPIRUN, ROOT, WorkspaceTest

HYDRO = """state 1 density=1 energy=1
state 2 density=3 energy=1 xvel=2 yvel=0.5 geometry=rectangle xmin=0 xmax=2 ymin=1 ymax=9
x_cells=24 y_cells=9 xmax=8 ymax=3 end_step=5"""
LINEAR = 'initial.velocity=["x", "2*y + x", "-3*z"]'
BDF = ["--set", "mesh.elements=[3,2,1]", "--set", "mesh.degree=3", "--set", LINEAR]
BDF += [
    "--set",
    "mesh.upper=[1,2,3]",
    "--set",
    'mesh.boundary=["dirichlet","dirichlet","dirichlet"]',
]


class Fields(WorkspaceTest):
    def setUp(self):
        super().setUp()
        (self.here / "clover.in").write_text(HYDRO)

    def read_series(self, name="fields.xdmf"):
        """The times, and the first frame."""
        reader = vtkXdmfReader()
        reader.SetFileName(str(self.here / name))
        reader.UpdateInformation()
        information = reader.GetOutputInformation(0)
        times = information.Get(reader.GetExecutive().TIME_STEPS())
        reader.Update()
        return times, reader.GetOutputDataObject(0)

    def points_of(self, grid):
        return np.array([grid.GetPoint(k) for k in range(grid.GetNumberOfPoints())])

    def assert_linear_flow_fills(self, grid, volume):
        x, y, z = self.points_of(grid).T
        velocity = vtk_to_numpy(grid.GetPointData().GetArray("velocity"))
        np.testing.assert_allclose(velocity, np.column_stack([x, 2 * y + x, -3 * z]), atol=1e-6)
        sizes = vtkCellSizeFilter()
        sizes.SetInputData(grid)
        sizes.Update()
        volumes = vtk_to_numpy(sizes.GetOutput().GetCellData().GetArray("Volume"))
        self.assertGreater(volumes.min(), 0)
        self.assertAlmostEqual(volumes.sum(), volume, 5)

    def test_hydro_has_its_axes_the_right_way_round(self):
        report = self.report_of("hydro", "--fields-every", 2, launcher=MPIRUN)
        times, grid = self.read_series()
        self.assertEqual((len(times), times[-1]), (4, report["time"]))
        self.assertEqual(grid.GetBounds(), (0, 8, 0, 3, 0, 0))
        density = vtk_to_numpy(grid.GetCellData().GetArray("density"))
        for cell, value in enumerate(density):
            left, _, bottom, *_ = grid.GetCell(cell).GetBounds()
            self.assertEqual(value, 3 if left < 1.9 and bottom > 0.9 else 1)
        x, y, _ = self.points_of(grid).T
        moving = ((x < 2.1) & (y > 0.9))[:, None] * [2, 0.5, 0]
        moving[x == 0, 0] = moving[y == 3, 1] = 0  # through the walls
        np.testing.assert_equal(vtk_to_numpy(grid.GetPointData().GetArray("velocity")), moving)

    def test_spectral_elements_become_linear_cells(self):
        self.report_of("bdf", *BDF, "--set", "time.steps=0", "--fields-every", 1, launcher=MPIRUN)
        _, grid = self.read_series()
        self.assertEqual(grid.GetNumberOfCells(), 6 * 27)
        self.assert_linear_flow_fills(grid, 6)

    def test_tetrahedra_carry_their_wall_shear(self):
        deck = ROOT / "inputs/vms/pipe.toml"
        self.report_of("vms", deck, "--set", "time.steps=50", "--fields-every", 0, launcher=MPIRUN)
        _, grid = self.read_series()
        table = np.loadtxt(self.here / "wall_shear.csv", delimiter=",", skiprows=1)
        nodes = table[:, 0].astype(int) - 1
        np.testing.assert_allclose(self.points_of(grid)[nodes], table[:, 1:4], atol=1e-6)
        shear = vtk_to_numpy(grid.GetPointData().GetArray("wall_shear"))
        np.testing.assert_equal(shear[nodes], table[:, 5:8])

        (self.here / "box.toml").write_text(
            f"{LINEAR}\ntime.steps = 0\nboundary.all.type = 'outflow'\n"
            f"mesh = {{cells = [7, 4, 5], upper = [1, 2, 3], sides = {['all'] * 6}}}"
        )
        self.report_of("vms", "box.toml", "--fields-every", 0, launcher=MPIRUN)
        self.assert_linear_flow_fills(self.read_series()[1], 6)

    def test_a_series_continues_without_a_gap_or_a_repeat(self):
        self.report_of("hydro", "--fields-every", 2, "--output-dir", "whole")
        self.report_of("hydro", "--fields-every", 2, "--set", "end_step=3", "--checkpoint-every", 0)
        self.report_of("hydro", "--fields-every", 2, "--restart", "checkpoint.h5")
        self.assertEqual(self.read_series()[0], self.read_series("whole/fields.xdmf")[0])
        self.script("compare", "fields", "whole/fields.xdmf", "--rel-tol", 0)

    def test_an_ensemble_gives_the_mean_and_variance(self):
        solo = []
        for value in (2, 3, 7):
            self.report_of("hydro", "--set", f"state.2.density={value}", "--fields-every", 0)
            with h5py.File(self.here / "fields/step_00000005.h5") as file:
                solo.append(file["velocity"][()])
        self.report_of("hydro", "--vary", "state.2.density=2,3,7")
        with h5py.File(self.here / "ensemble/step_00000005.h5") as file:
            np.testing.assert_allclose(file["velocity_mean"], np.mean(solo, 0), atol=1e-14)
            np.testing.assert_allclose(
                file["velocity_variance"], np.var(solo, 0, ddof=1), atol=1e-14
            )
        for name in (".", "report.json", "ensemble.xdmf"):
            self.assert_draws(name)

    def test_compare_finds_the_worst_place_and_a_nan(self):
        for name in "ab":
            report = self.report_of("hydro", "--fields-every", 0, "--output-dir", name)
        frame = "b/fields/step_00000005.h5"
        self.script("compare", "a/fields", frame)
        with h5py.File(self.here / frame, "r+") as file:
            file["energy"][4, 7] += 1e-6
        self.assertRegex(
            self.script("compare", "a/fields", frame, status=1),
            r"energy +1e-06 .* FAILED +index \[4, 7\] at \(2.5, 1.5\)",
        )
        self.script("compare", "a/fields", frame, "--abs-tol", 2e-6)
        with h5py.File(self.here / frame, "r+") as file:
            file["density"][0, 0] = np.nan
        self.script("compare", "a/fields", frame, "--abs-tol", 1, status=1)

        mass = report["results"]["mass"]
        for value, status in [(mass, 0), (mass * (1 + 1e-9), 1), (float("nan"), 1)]:
            (self.here / "reference.json").write_text(json.dumps({"mass": value}))
            (self.here / "other.json").write_text(
                json.dumps(report | {"results": report["results"] | {"mass": value}})
            )
            self.script("compare", "reference.json", "report.json", status=status)
            self.script("compare", frame, "reference.json", status=status)
            self.script("compare", "other.json", "report.json", status=status)
        self.script("compare", "report.json", "clover.in", status=2)

    def assert_draws(self, *words):
        self.script("plot", *words, "-o", "picture.png")
        picture = imread(self.here / "picture.png")
        self.assertGreater((np.ptp(picture[..., :3], axis=2) > 0.1).sum(), 300)

    def test_plot_draws_slices_histories_and_bands(self):
        self.report_of("bdf", *BDF, "--set", "time.steps=2", "--fields-every", 0)
        self.assert_draws("fields.xdmf", "--field", "pressure", "--normal", "z")
        self.assert_draws("history.csv")
        self.assertIn("misses the mesh", self.script("plot", "fields", "--at", 9, status=2))
        self.report_of("vms", "--set", "mesh.cells=[3,3,3]", "--vary", "fluid.density=1,2,3,4")
        self.assert_draws(".")
        self.assert_draws("ensemble.xdmf")

    def test_plot_overwrites_no_input(self):
        table = "time,mass\n0,1\n1,2\n"
        for name in ("a.csv", "b.png"):
            (self.here / name).write_text(table)
        for words in (["b.png"], ["a.csv", "--against=b.png", "-o", "./b.png"]):
            self.assertIn("would overwrite", self.script("plot", *words, status=2))
        self.assertEqual((self.here / "b.png").read_text(), table)

    def test_plot_names_a_bad_file(self):
        for name, content, cause in [
            ("wide.csv", "time,mass\n0,1\n".encode("utf-16"), "UTF-16"),
            ("long.csv", b"a" * 200_000, "not a CSV file"),
            ("short.csv", b"sample,checksum\n0,1\n", "lacks 'dt'"),
            ("odd.json", b'{"samples": [{}]}', "lacks 'results'"),
        ]:
            (self.here / name).write_bytes(content)
            self.assertRegex(self.script("plot", name, status=2), f"{name}.*{cause}")

    def test_every_deck_has_a_reference_that_names_its_source(self):
        for deck in [*ROOT.glob("inputs/*/*.in"), *ROOT.glob("inputs/*/*.toml")]:
            reference = ROOT / "reference_outputs" / deck.parent.name / f"{deck.stem}.json"
            self.assertTrue(json.loads(reference.read_text())["source"], deck)
