"""The import of outlets, inlets and the fluid from the input files of SimVascular's solvers."""

import math

from simvascular_folder import BACK, BOTTOM, FRONT, LEFT, RIGHT, TOP, FolderTest
from workspace import PROGRAMS

RCRT = "2\n2\n121\n1.5D-4\n1212\n0 0\n1 0\n2\n90\n8e-4\n1.2E+3\n0.0 50\n1.0 50\n"
NAMED_RCRT = RCRT.replace("2\n121\n", "2\ncap_c\n121\n").replace("2\n90", "2\ncap_b\n90")
SVPRE = r"""set_surface_id_vtp mesh-complete/mesh-complete.exterior.vtp 1
set_surface_id_vtp mesh-complete/mesh-surfaces/cap_b.vtp 3
set_surface_id_vtp C:\my work\mesh-surfaces\cap_c.vtp 4
bct_analytical_shape parabolic
bct_create mesh-complete/mesh-surfaces/cap_a.vtp q.flow
"""
SOLVER = """Density: 1.0
Viscosity: 0.5
Number of Resistance Surfaces: 0
List of Resistance Surfaces: NODEFAULT
Number of RCR Surfaces: 2
List of RCR Surfaces: 4 3  # not in the order of the names
"""
SVFSI = """Add mesh: m {
  Add face: third { Face file path: mesh-complete/mesh-surfaces/cap_c.vtp }
}
Add equation: fluid
{
  Density: 1.0
  Viscosity: Constant {Value: 0.5}
  Add BC: cap_a {
    Type: Dir
    Time dependence: Unsteady
    Temporal values file path: q.flow
    Profile: Parabolic
    Impose flux: t
  }
  Add BC: third {
    Type: Neu
    #Time dependence: Resistance
    Time dependence: RCR
    RCR values: (121.0, 1.5D-4, 1212.0)
    Initial pressure: 0
  }
  Add BC: cap_b {
    Type: Neumann
    Time dependence: Windkessel
    RCR values: "90 8e-4 1200"
    Distal pressure: 50
  }
}
Add equation: heatF {
  Add BC: cap_b { Type: Neu }
}
"""
XML = """
<?xml version="1.0"?>
<svMultiPhysicsFile> <!-- a -- b -->
<Add_equation type="fluid">
  <Density> 1.0 </Density> <Viscosity model="Constant"> <Value> 0.5 </Value> </Viscosity>
  <Add_BC name="cap_a"> <Type> Dir </Type> <Time_dependence> Unsteady </Time_dependence>
    <Temporal_values_file_path> q.flow </Temporal_values_file_path>
    <Profile> Parabolic </Profile> <Impose_flux> true </Impose_flux> </Add_BC>
  <Add_BC name="cap_c"> <Type> Neu </Type> <Time_dependence> RCR </Time_dependence> <RCR_values>
    <Capacitance> 1.5e-4 </Capacitance> <Distal_resistance> 1212 </Distal_resistance>
    <Proximal_resistance> 121 </Proximal_resistance> </RCR_values> </Add_BC>
  <Add_BC name="cap_b"> <Type> Neu </Type> <Time_dependence> RCR </Time_dependence> <RCR_values>
    <Capacitance> 8e-4 </Capacitance> <Distal_resistance> 1200 </Distal_resistance>
    <Proximal_resistance> 90 </Proximal_resistance> <Distal_pressure> 50 </Distal_pressure>
    <Initial_pressure> 0 </Initial_pressure> </RCR_values> </Add_BC>
</Add_equation>
</svMultiPhysicsFile>
"""
SVSOLVER = {"rcrt.dat": RCRT, "job.svpre": SVPRE, "solver.inp": SOLVER}
FILES = SVSOLVER | {"svFSI.inp": SVFSI, "solver.xml": XML}
FLUID = "Add equation: fluid {\nDensity: 1\nViscosity: Constant {Value: 1}\n%s\n}\n"
FLUX = "Add BC: %s {\nType: Dir\nTime dependence: Unsteady\nTemporal values file path: %s\n"
FLUX += "Impose flux: t\n}\n"
PRESSURE = "Add BC: %s {\nType: Neu\nValue: %g\n}\n"


def rcr(*values):
    keys = ("proximal_resistance", "capacitance", "distal_resistance", "distal_pressure")
    return {"type": "rcr"} | {key: str(float(value)) for key, value in zip(keys, values)}


class ImportValues(FolderTest):
    def setUp(self):
        super().setUp()
        walls = RIGHT + FRONT + BACK
        self.write_folder({"cap_a": BOTTOM, "cap_b": TOP, "cap_c": LEFT, "wall": walls})
        self.write("q.flow", "0 -1\n0.5 -2\n1 -1\n")

    def write_only(self, files):
        for path in self.here.iterdir():
            if path.suffix in (".dat", ".svpre", ".inp", ".xml"):
                path.unlink()
        for name, text in files.items():
            self.write(name, text)

    def write_changed(self, name, old, new):
        """One solver's files, with a change to one of them."""
        self.assertIn(old, FILES[name])
        others = SVSOLVER if name in SVSOLVER else {}
        self.write_only(others | {name: FILES[name].replace(old, new, 1)})

    def deck_with(self, *change):
        self.write_changed(*change)
        return self.deck()

    def assert_windkessels(self, deck):
        self.assertEqual(deck["cap_b"], rcr(90, 8e-4, 1200, 50))
        self.assertEqual(deck["cap_c"], rcr(121, 1.5e-4, 1212))

    def test_every_solver_gives_the_same_deck(self):
        inlet = {"type": "inflow", "waveform": "q.flow", "inflow_sign": "negative"}
        for files in (SVSOLVER, {"svFSI.inp": SVFSI}, {"solver.xml": XML}):
            for start, end in (("", "\n"), ("\ufeff", " \r\n")):
                self.write_only({n: start + text.replace("\n", end) for n, text in files.items()})
                deck = self.deck()
                self.assert_windkessels(deck)
                self.assertEqual(deck["cap_a"], inlet)
                self.assertEqual(deck["fluid"], {"density": "1.0", "dynamic_viscosity": "0.5"})
                self.assertNotIn("warning", self.output)

    def test_reads_named_outlets(self):
        self.write("rcrt.dat", NAMED_RCRT)
        self.assert_windkessels(self.deck())
        self.assertEqual(self.deck("--no-values")["cap_c"]["type"], "outflow")
        deck = self.deck("--values", self.write("resistance.dat", "cap_c 1d3\n"), "--inlet=cap_a")
        self.assertEqual(deck["cap_c"], {"type": "resistance", "resistance": "1000.0"})
        self.assert_windkessels(self.deck())
        (self.here / "rcrt.dat").unlink()
        self.assertEqual(self.deck()["cap_c"]["resistance"], "1000.0")

    def test_an_outlet_without_values_is_refused_until_it_has_some(self):
        rcrt = {"rcrt.dat": "2\n1\ncap_b\n10\n0.01\n90\n0 50\n"}
        svpre = {"job.svpre": SVPRE + "pressure_vtp cap_c.vtp 0\n"}
        svfsi = {"svFSI.inp": FLUID % (FLUX % ("cap_a", "q.flow") + PRESSURE % ("cap_b", 5))}
        for files in (rcrt, rcrt | svpre, svfsi):
            self.write_only(files)
            deck = self.deck("--inlet=cap_a", "--outlet=cap_c", "--waveform", self.here / "q.flow")
            self.assertEqual(deck["cap_c"], {})
            self.assertIn("refused until it has values for 'cap_c'", self.output)
        self.assertIn("boundary.cap_c", self.refusal_of_deck())
        self.write_only(rcrt | svpre | {"solver.inp": "List of RCR Surfaces: 3"})
        self.assertEqual(self.deck()["cap_c"], {"type": "outflow"})

    def test_a_prescribed_face_without_a_flow_is_an_inlet_without_one(self):
        self.write_only({"job.svpre": "prescribed_velocities_vtp cap_c.vtp\nnoslip_vtp cap_b.vtp"})
        deck = self.deck()
        self.assertEqual([deck["cap_b"], deck["cap_c"]], [{"type": "wall"}, {"type": "inflow"}])

    def test_scales_the_mesh(self):
        mesh = '<Add_mesh name="m"><Mesh_scale_factor> 0.1 </Mesh_scale_factor></Add_mesh>'
        for change in [
            ("svFSI.inp", "m {", "m {\nMesh scale factor: 1D-1"),
            ("solver.xml", "<!--", mesh + "<!--"),
        ]:
            self.deck_with(*change)
            self.assertIn("\n27" + " 0.10000000000000001" * 3, (self.here / "a.msh").read_text())
        self.write("job.svpre", "mesh_and_adjncy_vtu mesh-complete.mesh.vtu")
        self.assert_refused("solver.xml:3: the mesh's scale factor is 0.1 here, but 1 before")

    def test_takes_the_settings_of_bct_create(self):
        inlet = {"type": "inflow", "waveform": "q.flow", "inflow_sign": "negative"}
        for setting, keys in [
            ("bct_period 0.5", {"waveform_period": "0.5"}),
            ("bct_period 1", {}),
            ("bct_flip", {"inflow_sign": "positive"}),
            ("bct_fourier_mode_number 10", {"fourier_modes": "9"}),
            ("bct_analytical_shape womersley", {"profile": "womersley"}),
        ]:
            deck = self.deck_with("job.svpre", "bct_create", setting + "\nbct_create")
            self.assertEqual(deck["cap_a"], inlet | keys)
        deck = self.deck_with("job.svpre", "bct_analytical_shape parabolic", "")
        self.assertEqual(deck["cap_a"]["profile"], "womersley")  # svPre's default
        deck = self.deck_with("job.svpre", "bct_create", "bct_fourier_mode_number 1\nbct_create")
        self.assertEqual(deck["cap_a"], {"type": "inflow", "flow_rate": "1.5"})
        self.write_changed("job.svpre", "bct_create", "bct_period 0.5\nbct_create")
        self.write("solver.inp", SOLVER + "BCT Time Scale Factor: 4")
        self.assertEqual(self.deck()["cap_a"]["waveform_period"], "2.0")

    def test_the_fluid_of_a_svpre_yields_to_that_of_the_solver(self):
        deck = self.deck_with("job.svpre", "bct_create", "fluid_viscosity 3\nbct_create")
        self.assertEqual(deck["fluid"]["dynamic_viscosity"], "0.5")
        self.write_only({"job.svpre": SVPRE + "fluid_viscosity 3"})
        self.assertEqual(self.deck()["fluid"]["dynamic_viscosity"], "3.0")

    def test_a_measured_outflow_flows_out(self):
        self.write("out.flow", "0 0.5\n1 0.5")
        self.write("svFSI.inp", FLUID % (FLUX % ("cap_a", "q.flow") + FLUX % ("cap_c", "out.flow")))
        self.assertEqual(self.deck()["cap_c"]["inflow_sign"], "negative")
        self.assertIn("out.flow: a mean flow of 0.5 out", self.output)
        other = self.write("other.flow", "0 2\n1 2")
        self.deck(f"--waveform=cap_a={other}", f"--waveform=cap_c={self.here}/out.flow")
        faces = self.results()["faces"]
        self.assertAlmostEqual(faces["cap_c"]["flow_rate"], 0.5, 12)
        self.assertAlmostEqual(faces["cap_b"]["flow_rate"], 1.5, delta=0.02)

    def test_pressures_or_a_force_drive_a_flow_with_no_inlet(self):
        self.write_folder({"inlet": BOTTOM, "outlet": TOP, "wall": LEFT + RIGHT + FRONT + BACK})
        self.write("svFSI.inp", FLUID % "Force_Z: 2")
        deck = self.deck()
        self.assertEqual(deck["fluid"]["force"], "[0, 0, 2.0]")
        self.assertEqual([deck["inlet"], deck["outlet"]], [{"type": "outflow"}] * 2)
        flows = []
        for files in [
            {"svFSI.inp": FLUID % (PRESSURE % ("outlet", -20))},
            {"job.svpre": "fluid_density 1\nfluid_viscosity 1\npressure_vtp inlet.vtp 20"},
            {"svFSI.inp": FLUID % (PRESSURE % ("inlet", 20))},
        ]:
            self.write_only(files)
            self.deck()
            flows.append(self.results()["faces"]["outlet"]["flow_rate"])
        self.assertGreater(flows[0], 0.2)
        self.assertAlmostEqual(min(flows) / max(flows), 1, delta=0.01)
        self.assert_refused("give --inlet too", "--waveform", self.here / "q.flow")
        self.write("svFSI.inp", FLUID % (PRESSURE % ("outlet", 20)))
        self.assertEqual(self.deck()["inlet"], {"type": "inflow"})

    def test_a_pressure_in_time_becomes_a_formula(self):
        def pressure(t):
            return 20 + 5 * math.sin(4 * math.pi * t) - 2 * math.cos(8 * math.pi * t)

        rows = "".join(f"{0.1 + k / 400} {pressure(0.1 + k / 400)}\n" for k in range(201))
        self.write("p.dat", "201 3\n" + rows)
        condition = FLUX.replace("Dir", "Neu").replace("Impose flux: t", "") % ("cap_a", "p.dat")
        self.write("svFSI.inp", FLUID % condition)
        deck = self.deck()
        self.assertAlmostEqual(float(deck["time"]["period"]), 0.5, 14)
        for t in (0, 0.07, 0.33):
            value = eval(deck["cap_a"]["pressure"], vars(math) | {"t": t})
            self.assertAlmostEqual(value, pressure(t), delta=0.002)
        self.run_command(PROGRAMS / "tercet-vms", "a.toml", "--check")
        self.write("p.dat", "2 1\n0 0\n1 20")
        self.assert_refused("p.dat: the values do not repeat")

    def test_reads_the_force_and_pressures_of_svsolver(self):
        force = "Body Force Option: Vector\nBody Force: 0 0 -981\nDensity"
        deck = self.deck_with("solver.inp", "Density", force)
        self.assertEqual(deck["fluid"]["force"], "[0.0, 0.0, -981.0]")
        pressures = "pressure_vtp cap_b.vtp 7\nzero_pressure_vtp cap_c.vtp\ninitial_pressure 9\n"
        deck = self.deck_with("job.svpre", "bct_create", pressures + "bct_create")
        self.assertEqual(deck["cap_b"], rcr(90, 8e-4, 1200, 57) | {"initial_pressure": "9.0"})

    def test_passes_over_what_leaves_the_flow_as_it_is(self):
        for name, before, lines in [
            (
                "job.svpre",
                "bct_create",
                "bct_point_number 9\ninitial_velocity 0 0 1\nwrite_geombc a",
            ),
            (
                "solver.inp",
                "Density",
                "Time Step Size: 0.1\nResidual Criteria: 1\nSolve Scalars: 1",
            ),
            ("solver.inp", "Density", "Deformable Wall: False\nDensity of Vessel Wall: 1"),
            ("solver.inp", "Density", "Number of COR Surfaces: 0\nList of COR Surfaces: 2"),
            ("svFSI.inp", "Add mesh", "Number of time steps: 5\nSave results to VTK format: t"),
            ("svFSI.inp", "Density", "LS type: NS {Tolerance: 1}\nForce_X: 0D0"),
            ("svFSI.inp", "Type: Neu", "Profile: Flat\nImpose flux: f\nZero out perimeter: t"),
            ("svFSI.inp", "Type: Dir", "Effective direction: (0, 0, 0)"),
            ("solver.xml", "<Density", '<Output type="Spatial"><WSS>true</WSS></Output>'),
        ]:
            with self.subTest(lines):
                self.assert_windkessels(self.deck_with(name, before, f"{lines}\n{before}"))

    def test_refuses_to_drop_what_shapes_the_flow(self):
        added = {
            ("job.svpre", "bct_create", 5): [
                "deformable_wall_vtp wall.vtp",
                "bct_point_number 2",
                "unheard_of 1",
            ],
            ("solver.inp", "Density", 1): [
                "Number of COR Surfaces: 1",
                "Number of Impedance Surfaces: 1",
                "Number of Neumann Surfaces: 2",
                "Deformable Wall: True",
                "Shear Law: Carreau",
                "Viscous Control: None",
                "Body Force Option: Boussinesq",
                "Rotating Frame of Reference: True",
                "Pressure Coupling: None",
                "Time Varying Boundary Conditions From File: False",
            ],
            ("svFSI.inp", "Add equation", 4): [
                "Add mesh: wall",
                "Add equation: mesh",
                "Number of spatial dimensions: 2",
            ],
            ("svFSI.inp", "Density", 6): ["Add BF: m {Value: 1}", "Couple to genBC: SI"],
            ("svFSI.inp", "Type: Dir", 9): ["Effective direction: (0, 0, 1)", "Ramp function: t"],
            ("svFSI.inp", "Type: Neu", 16): ["Impose flux: t", "Profile: Parabolic"],
            ("solver.xml", "<Density", 5): [
                "<Include_xml>more.xml</Include_xml>",
                "<Inverse_darcy_permeability>1e-3</Inverse_darcy_permeability>",
            ],
        }
        changes = [
            (name, before, f"{text}\n{before}", line)
            for (name, before, line), texts in added.items()
            for text in texts
        ]
        for name, old, new, line in [
            *changes,
            ("rcrt.dat", "1.0 50", "1.0 60", 13),
            ("svFSI.inp", "fluid", "FSI", 4),
            ("svFSI.inp", "Constant", "Cassons", 7),
            ("svFSI.inp", "flux: t", "flux: f", 8),
            ("svFSI.inp", "Unsteady", "General", 10),
            ("svFSI.inp", "Temporal values", "Fourier coefficients", 11),
            ("svFSI.inp", "Parabolic", "User_defined", 12),
            ("svFSI.inp", "Neumann", "Robin", 23),
            ("svFSI.inp", "Windkessel", "Coupled", 24),
            ("svFSI.inp", "Windkessel", "Resistance\nValue: 9", 27),  # with a distal pressure
            ("solver.xml", '"fluid"', '"stokes"', 4),
        ]:
            with self.subTest(new):
                self.write_changed(name, old, new)
                self.assert_refused(f"{name}:{line}: .*cannot be imported.*--no-values")
        self.write_only({"cort.dat": "2"})
        self.assert_refused("cort.dat:1: a coronary outlet")

    def test_reads_resistances_and_pressures(self):
        solver = "List of Resistance Surfaces: 4 3\nResistance Values : 7 8\n"
        self.write_only({"job.svpre": SVPRE, "solver.inp": solver})
        deck = self.deck()
        self.assertEqual([deck[f]["resistance"] for f in ("cap_c", "cap_b")], ["7.0", "8.0"])
        text = SVFSI.replace("Windkessel", "Resistance\nValue: 9").replace("ure: 0", "ure: 3")
        text = text.replace("Distal pressure: 50", "")
        self.write_only({"svFSI.inp": text.replace("Unsteady", "Steady\nValue: -2")})
        deck = self.deck()
        self.assertEqual(deck["cap_a"], {"type": "inflow", "flow_rate": "2.0"})
        self.assertEqual(deck["cap_b"]["resistance"], "9.0")
        self.assertEqual(deck["cap_c"]["initial_pressure"], "3.0")

    def test_names_the_line_of_a_fault(self):
        for name, old, new, message in [
            ("rcrt.dat", "1.0 50\n", "", "12: the file ends before"),
            ("rcrt.dat", "8e-4", "-8e-4", "10: the capacitance cannot be negative"),
            ("rcrt.dat", "8e-4", "0,0008", "10: expected the capacitance"),
            ("solver.inp", "4 3", "4 5", "6: no set_surface_id_vtp .* surface 5"),
            ("solver.inp", "4 3", "4", "6: expected the numbers of 2"),
            ("job.svpre", "q.flow", "none.flow", "5: there is no file"),
            ("job.svpre", "q.flow", "q.flow\nbct_period 2", "6: no bct_create follows"),
            ("job.svpre", "parabolic", "round", "4: expected parabolic"),
            ("solver.inp", "Density", "Viscosity", "2: 'viscosity' has another value"),
            ("job.svpre", "vtp 4", "vtp 3", "3: surface 3 is already"),
            ("svFSI.inp", ", 1212.0", "", "19: expected the three values"),
            ("svFSI.inp", "BC: third", "BC: fourth", "15: there is no face 'fourth'"),
            ("svFSI.inp", "Neu }", "Neu", "29: its { is never closed"),
            ("svFSI.inp", "#Time", "Time", "18: 'time dependence' is already given on line 17"),
            ("solver.xml", "8e-4", "C", "13: expected the capacitance"),
            ("solver.xml", "</Density>", "", "16: this is not XML"),
        ]:
            with self.subTest(message):
                self.write_changed(name, old, new)
                self.assert_refused(f"{name}:{message}")
        self.write_only({"job.svpre": SVPRE, "solver.inp": SOLVER})
        self.assert_refused("solver.inp:6: no rcrt.dat has values for 'cap_c'")
        self.write_only({"rcrt.dat": RCRT})
        self.assert_refused("rcrt.dat:2: this outlet has no name")
        self.write_only({"rcrt.dat": NAMED_RCRT.replace("90", "91"), "solver.xml": XML})
        self.assert_refused("solver.xml:12: 'cap_b' has other values at .*rcrt.dat:9")

    def test_the_deck_runs_to_the_pressure_of_its_windkessels(self):
        self.write_only({"rcrt.dat": "2 \n1\ncap_b\n10\n0.01\n90\n0 50\n"})
        self.deck("--inlet=cap_a", "--wall=cap_c")
        outlet = self.results("--set", "boundary.cap_a.flow_rate=1")["faces"]["cap_b"]
        self.assertAlmostEqual(outlet["flow_rate"], 1, delta=1e-3)
        self.assertAlmostEqual(outlet["pressure"], 150, delta=1)
