"""Fields and reports of commit 86b6102 (v1), cd4a2de (v1_closed) and release 0.2.0 (v2).

Never make them again.
"""

from itertools import product

from workspace import PROGRAMS, ROOT, WorkspaceTest

DATA = ROOT / "tests/scripts/data"
RUNS = {
    "hydro": ["through_walls.in", "x_cells=12", "y_cells=9", "end_step=3"],
    "bdf": [
        "tgv_walls.toml",
        "mesh.elements=[2,1,2]",
        "mesh.degree=2",
        "mesh.deformation=0.01",
        "time.steps=3",
    ],
    "vms": ["cavity_re100.toml", "mesh.cells=[3,2,4]", "time.steps=3"],
}


class ReleasedFilesTest(WorkspaceTest):
    def test_they_verify_todays_runs_and_can_be_drawn(self):
        for version, (app, (deck, *settings)) in product((1, 2), RUNS.items()):
            with self.subTest(app, version=version):
                name = f"{app}_v{version}"
                old = DATA / ("vms_v1_closed" if name == "vms_v1" else name)
                run = [ROOT / "inputs" / app / deck, *(f"--set={text}" for text in settings)]
                options = ["--fields-every=0", "--output-dir", app]
                report = self.report_of(app, *run, *options, "--reference", old / "report.json")
                self.assertEqual(report["verdict"], "passed")
                self.script("compare", old / "report.json", "report.json")
                self.script("compare", "report.json", old / "report.json")
                self.script("compare", f"{app}/fields.xdmf", old / "fields.xdmf", "--rel-tol=1e-9")
                self.script("plot", old / "fields.xdmf", "--output", f"{app}.png")
                self.assertEqual((self.here / f"{app}.png").read_bytes()[:4], b"\x89PNG")

    def test_those_of_a_vms_outflow_open_though_its_method_has_changed(self):
        old = DATA / "vms_v1"
        self.script("compare", old / "fields.xdmf", old / "fields.xdmf", "--same-bits")
        self.script("plot", old / "fields.xdmf", "--output", "vms.png")
        options = ["--set=mesh.cells=[3,2,4]", "--set=time.steps=3", "--json=report.json"]
        run = [PROGRAMS / "tercet-vms", *options, "--reference", old / "report.json"]
        self.run_command(*run, status=1)
        passed = {check["name"] for check in self.read_report()["checks"] if check["passed"]}
        self.assertLessEqual({"steps", "time", "volume", "faces.inlet.flow_rate"}, passed)
