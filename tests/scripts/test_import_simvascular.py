"""The import's meshes, faces, waveforms and decks."""

from simvascular_folder import (
    BACK,
    BOTTOM,
    FRONT,
    LEFT,
    POINTS,
    RIGHT,
    TOP,
    TUBE,
    FolderTest,
    write_piece,
)
from vtkmodules.vtkCommonDataModel import VTK_QUADRATIC_TETRA, VTK_TRIANGLE
from workspace import ROOT

FACES = {
    "cap_inlet": BOTTOM,
    'cap "b".x': TOP,
    "wall_x": LEFT + RIGHT,
    "wall_y": FRONT + BACK,
    "walls_combined": TUBE,
}
PIPE = {"inlet": BOTTOM, "outlet": TOP, "wall": TUBE}
TWO_INLETS = {"inlet_1": BOTTOM, "inlet_2": LEFT, "outlet": TOP, "wall": RIGHT + FRONT + BACK}


class ImportSimvascular(FolderTest):
    def run_import(self, *options, status=0):
        return self.script(
            "import-simvascular", "mesh-complete", "case/a.msh", *options, status=status
        )

    def test_gives_a_deck_that_runs(self):
        self.write_folder(FACES)
        (self.here / "in.flow").write_text("2 1\n0 -3\n1 -3\n")
        self.run_import("--waveform", "in.flow")
        results = self.report_of("vms", "case/a.toml")["results"]
        self.assertAlmostEqual(results["volume"], 1, 14)
        self.assertAlmostEqual(results["faces"]["cap_inlet"]["flow_rate"], -3, 13)
        self.assertGreater(results["faces"]['cap "b".x']["flow_rate"], 2)
        self.assertNotIn("walls_combined", results["faces"])

    def test_links_faces_by_any_numbering_or_by_position(self):
        meshes = set()
        for ids in [(1, 1), (0, 0), (500, 500), (1, None), (None, 1), (1, 0), (1, 900)]:
            self.write_folder(FACES, *ids)
            self.deck()
            meshes.add((self.here / "a.msh").read_text())
        self.assertEqual(len(meshes), 1)

    def test_keeps_what_exists(self):
        self.write_folder(FACES)
        self.import_here("case/a.msh")
        (self.here / "case/a.toml").write_text("edited")
        self.assertIn("--force", self.run_import(status=2))
        self.import_here("case/a.msh", "--force")
        self.assertEqual((self.here / "case/a.toml").read_text(), "edited")

    def test_overwrites_no_input(self):
        self.write_folder(FACES)
        (self.here / "case").mkdir()
        mesh = self.here / "case/a.msh"
        mesh.symlink_to(self.volume)
        self.assertIn("would overwrite", self.run_import("--force", status=2))
        mesh.unlink()
        mesh.write_text("0 1\n1 1\n")
        self.assertIn("would overwrite", self.run_import("--force", "--waveform", mesh, status=2))
        self.assertEqual(mesh.read_text(), "0 1\n1 1\n")

    def test_a_closed_pipe_loses_no_file(self):
        self.write_folder(FACES)
        self.assertEqual(self.status_unread("import-simvascular", "mesh-complete", "case/a"), 0)
        self.assertEqual({path.name for path in self.here.glob("case/*")}, {"a.msh", "a.toml"})

    def test_a_failed_write_keeps_the_earlier_mesh(self):
        self.write_folder(FACES)
        self.import_here("case/a.msh")
        before = {path: path.read_bytes() for path in self.here.glob("case/*")}
        command = [ROOT / "scripts/import-simvascular", "mesh-complete", "case/a.msh", "--force"]
        self.assertIn("a.msh", self.run_command("prlimit", "--fsize=500", *command, status=2))
        self.assertEqual({path: path.read_bytes() for path in self.here.glob("case/*")}, before)

    def test_refuses_bad_files(self):
        self.assertIn("expected one mesh-complete.mesh.vtu", self.run_import(status=2))
        self.write_folder(FACES)
        write_piece(
            self.volume.parent / "mesh-surfaces/cap.vtp", TOP, VTK_TRIANGLE, 1, POINTS + 0.1
        )
        self.assert_refused("does not match")
        self.write_folder(FACES)
        self.assert_refused("The faces are", "--inlet", "none")
        self.volume.write_bytes(self.volume.read_bytes()[:-200])
        self.assert_refused("truncated")
        write_piece(self.volume, [range(10)], VTK_QUADRATIC_TETRA, 1)
        self.assert_refused("QuadraticTetra")
        self.volume.write_text("version https://git-lfs.github.com/spec/v1\n")
        self.assert_refused("Git LFS pointer")
        self.assertFalse((self.here / "case").exists())

    def test_an_inlet_with_no_flow_is_refused_until_it_has_one(self):
        self.write_folder(PIPE)
        deck = self.deck()
        self.assertEqual([deck["inlet"], deck["outlet"]], [{"type": "inflow"}, {"type": "outflow"}])
        self.assertNotIn("time", deck)
        self.assertIn("refused until it has values for 'inlet'", self.output)
        self.assertIn("No file gives the viscosity", self.output)
        self.assertIn("boundary.inlet", self.refusal_of_deck())
        faces = self.results("--set", "boundary.inlet.flow_rate=4")["faces"]
        self.assertAlmostEqual(faces["outlet"]["flow_rate"], 4, delta=0.01)

    def assert_types(self, faces, types, *options):
        self.write_folder(faces)
        found = [table["type"] for table in self.deck(*options).values() if "type" in table]
        self.assertEqual(" ".join(found), types)  # in the order of the names

    def test_finds_walls_by_shape(self):
        for name in ("vessel_interface", "outlet_extension", "scapular"):
            self.assert_types({"inlet": BOTTOM, "outlet": TOP, name: TUBE}, "inflow outflow wall")
        sides = {"s1": LEFT, "s2": RIGHT, "s3": FRONT, "s4": BACK}
        self.assert_types({"a": TOP, "inlet": BOTTOM} | sides, "outflow inflow" + " wall" * 4)
        bent = {"cap_wall_branch": TOP + LEFT, "inlet": BOTTOM, "wall": RIGHT + FRONT + BACK}
        self.assert_types(bent, "outflow inflow wall")

    def test_takes_from_walls_combined_what_no_face_has(self):
        faces = {"a": LEFT, "b": TOP, "c": RIGHT, "inflow": BOTTOM}
        faces |= {"../walls_combined": LEFT + FRONT + BACK}
        self.assert_types(faces, "wall outflow outflow inflow wall")
        self.assertIn("walls_combined: 16 triangles", self.output)
        self.write_folder({"inflow": BOTTOM, "outflow": TOP, "../walls_combined_0": TUBE})
        self.assertEqual(self.deck()["walls_combined_0"], {"type": "wall"})

    def test_chooses_inlets(self):
        self.assert_types(TWO_INLETS, "inflow inflow outflow wall")
        self.assert_types(TWO_INLETS, "outflow inflow outflow wall", "--inlet", "inlet_2")
        self.assert_types(TWO_INLETS, "inflow wall outflow wall", "--wall", "inlet_2")
        self.assert_types(TWO_INLETS, "inflow outflow outflow wall", "--outlet", "inlet_2")
        self.assert_refused("both --inlet and --wall", "--inlet=outlet", "--wall=outlet")
        for first, second in (("cap_a", "cap_a_2"), ("cap_inlet", "cap_inlet_2")):
            faces = {first: TOP[:4], second: BOTTOM, "wall": TUBE + TOP[4:]}
            self.assert_types(faces, "outflow inflow wall")

    def test_reads_the_mean_and_modes_of_a_waveform(self):
        self.write_folder(PIPE)
        for text, mean, keys in [
            ("0 1\n0.1 -3\n0.2 1\n0.8 1", 0.5, {}),
            ("\ufefft,Q\r\n0,-1D0\r\n% peak\r\n.8,-2\r\n", 1.5, {}),
            ("5 3\n1 1\n1.2 2\n1.4 3\n1.6 2\n1.8 1", 2, {"fourier_modes": "2"}),
            ("Row,Flow (mL/s),Time (s),Note\n1,3,0,\n2,5,0.8,b", 4, {}),
            ("t [s];;P;Q (ml/s)\n0;;9;1\n1;;9;5", 3, {}),
            ("0,1,70\n1,2,80", 1.5, {}),
        ]:
            deck = self.deck("--waveform", self.write("q.flow", text))
            self.assertEqual(deck["inlet"], {"type": "inflow", "waveform": "q.flow"} | keys)
            self.assertNotIn("time", deck)
            self.assertIn(f"a mean flow of {mean} in", self.output)
        self.deck("--waveform", self.write("q.flow", "0 0\n1 1\n3 -1\n4 0"))
        self.assertIn("needs an inflow_sign", self.output)
        for text, cause in [
            ("0 1\n1 x", ":2: expected a time"),
            ("0,0;1,5\n1,0;2,5", ":1: .*decimal points"),
            ("2 1\n0 1\n1 2", ": the values do not repeat"),
            ("3 9\n0 1\n1 1", ":2: .*count 2"),
        ]:
            self.assert_refused("q.flow" + cause, "--waveform", self.write("q.flow", text))

    def test_gives_each_inlet_its_waveform(self):
        self.write_folder(TWO_INLETS)
        first = "--waveform=" + str(self.write("inlet_1.flow", "0 1\n0.4 2"))
        other = self.write("q.flow", "0 -1\n0.8 -2")
        deck = self.deck(first, f"--waveform=inlet_2={other}")
        self.assertEqual(deck["inlet_1"]["waveform"], "inlet_1.flow")
        self.assertEqual(deck["inlet_2"]["waveform"], "q.flow")
        self.assertEqual(deck["time"]["period"], "0.8")
        self.deck(first)
        self.assertIn("refused until it has values for 'inlet_2'", self.output)
        self.assert_refused("any of inlet_1, inlet_2", "--waveform", other)
        self.assert_refused("would have two", first, f"--waveform=inlet_1={other}")
        self.assert_refused("not among the inlets", f"--waveform=outlet={other}")
        other.write_text("0 1\n0.7 2")
        self.assert_refused("periods 0.4 and 0.7", first, f"--waveform=inlet_2={other}")
        other.write_text("0 1\n0.7 1")  # a constant has any period
        deck = self.deck(first, f"--waveform=inlet_2={other}")
        self.assertEqual(deck["inlet_2"]["waveform_period"], "0.4")

    def test_keeps_names_and_skips_the_files_of_macos(self):
        name = 'é \\n"]#$EndPhysicalNames'
        self.write_folder({"inlet": BOTTOM, name: TOP, "wall": TUBE})
        for file in ("._x.mesh.vtu", "._walls_combined.vtp", "mesh-surfaces/._wall.vtp", "._a.inp"):
            self.write(f"mesh-complete/{file}", "\0\5\26\7")
        flow = self.write("q.flow", "0 1\n1 1")
        output = self.script("import-simvascular", ".", "aorta_0.5", "--waveform", flow)
        self.assertNotIn("warning", output)
        self.assertTrue((self.here / "aorta_0.5.msh").exists())
        self.assertIn(name, self.report_of("vms", "aorta_0.5.toml")["results"]["faces"])
        self.write_folder(PIPE | {"two\nlines": TOP})
        self.assert_refused("rename its file")
