"""What plot puts in pictures of walls and of ensembles."""

import argparse
import sys

import h5py
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.image import imread
from workspace import ROOT, WorkspaceTest

sys.path.insert(0, str(ROOT / "scripts"))
from tercet.plot import draw

DUCT = ["--set", "mesh.cells=[3,3,6]", "--set", "mesh.upper=[1,1,4]", "--set", "time.steps=5"]


class Plot(WorkspaceTest):
    def figure_of(self, name, field):
        figure = Figure()
        unset = dict.fromkeys(["normal", "at", "surface", "range", "against"])
        draw(figure, argparse.Namespace(file=self.here / name, field=[field], **unset))
        return figure

    def write_wall_fields(self):
        """TAWSS is 1 on the walls below x = 0.5 and 2 above. RRT is also infinite at one node."""
        self.report_of("vms", *DUCT, "--fields-every", 0)
        with h5py.File(self.here / "fields/mesh.h5") as file:
            x, y, z = file["points"][()].T
        face = np.select([(x % 1 == 0) | (y % 1 == 0), z == 0, z == 4], [3, 1, 2])
        tawss = (face == 3) * (z % 4 != 0) * (1.0 + (x > 0.5))
        rrt = tawss.copy()
        rrt[tawss.argmax()] = np.inf
        with h5py.File(self.here / "fields/step_00000005.h5", "r+") as file:
            for name, values in {"face": face, "tawss": tawss, "osi": 0 * x, "rrt": rrt}.items():
                file.pop(name, None)
                file[name] = values.astype(float)
            file.attrs.update({"face.1": "inlet", "face.2": "outlet", "face.3": "wall"})

    def test_a_wall_field_is_drawn_on_the_side_that_faces_the_viewer(self):
        self.write_wall_fields()
        self.script("plot", "fields", "--field=tawss", "--normal=x", "--range", 0, 2, "-o", "a.png")
        picture = imread(self.here / "a.png")[..., :3]
        colours = ScalarMappable(cmap="viridis").to_rgba(np.array([1, 0.5, 0]), norm=False)[:, :3]
        halves = np.array_split(picture[:, : picture.shape[1] * 3 // 4], 2)
        shares = [[(abs(h - c).max(axis=2) < 0.02).mean() > 0.1 for c in colours] for h in halves]
        self.assertEqual(shares, [[True, False, False], [False, True, False]])

    def test_ranges_and_caps(self):
        self.write_wall_fields()
        for field, limits in [("tawss", (0, 2)), ("rrt", (0, 2)), ("osi", (0, 0.5))]:
            *sides, bar = self.figure_of("fields", field).axes
            self.assertEqual(bar.get_ylim(), limits)
            colours = np.concatenate([axes.collections[0].get_facecolor() for axes in sides])
            self.assertEqual(len(colours), 2 * (4 * 18 + 2 * 9))
            self.assertGreaterEqual((np.ptp(colours[:, :3], axis=1) == 0).sum(), 2 * 18)
        names = [text.get_text() for text in self.figure_of("fields", "face").legends[0].texts]
        self.assertEqual(names, ["inlet", "outlet", "wall"])
        self.assertIn("lower first", self.script("plot", "fields", "--range", 2, 1, status=2))

    def test_few_samples_are_curves_and_many_a_band(self):
        self.report_of("vms", *DUCT, "--vary", "fluid.density=4,1,2.5")
        field = "faces.inlet.pressure"
        column = (self.here / "samples/00000/history.csv").read_text().split()[0].split(",")[-1]
        figure = self.figure_of(".", column)
        self.assertEqual((len(figure.axes[0].lines), len(figure.axes[0].collections)), (3, 0))
        labels = [text.get_text() for text in figure.legends[0].texts]
        self.assertEqual(labels, [f"fluid.density = {value}" for value in (4, 1, 2.5)])
        (curve,) = self.figure_of("ensemble.csv", field).axes[0].lines
        self.assertEqual(list(curve.get_xdata()), [1, 2.5, 4])
        self.report_of("vms", *DUCT, "--vary", "fluid.density=range(1,2,11)")
        self.assertEqual(len(self.figure_of(".", column).axes[0].collections), 2)
