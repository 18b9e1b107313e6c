"""The import of outlets, inlets and the fluid from the input files of SimVascular's solvers."""

from simvascular_folder import BACK, BOTTOM, FRONT, LEFT, RIGHT, TOP, FolderTest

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

    def test_reads_named_outlets_and_warns_of_the_rest(self):
        self.write("rcrt.dat", NAMED_RCRT)
        self.assert_windkessels(self.deck())
        self.assertEqual(self.deck("--no-values")["cap_c"]["type"], "outflow")
        deck = self.deck("--values", self.write("resistance.dat", "cap_c 1d3\n"), "--inlet=cap_a")
        self.assertEqual(deck["cap_c"], {"type": "resistance", "resistance": "1000.0"})
        self.assertEqual(deck["cap_b"], {"type": "outflow"})  # which may not absorb
        self.assertIn("warning: the outlet 'cap_b' has no values", self.output)

    def test_reads_resistances_and_pressures(self):
        solver = "List of Resistance Surfaces: 4 3\nResistance Values : 7 8\n"
        self.write_only({"job.svpre": SVPRE, "solver.inp": solver})
        deck = self.deck()
        self.assertEqual([deck[f]["resistance"] for f in ("cap_c", "cap_b")], ["7.0", "8.0"])
        text = SVFSI.replace("Windkessel", "Resistance\nValue: 9").replace("ure: 0", "ure: 3")
        self.write_only({"svFSI.inp": text.replace("Unsteady", "Steady\nValue: -2")})
        deck = self.deck()
        self.assertEqual(deck["cap_a"], {"type": "inflow", "flow_rate": "2.0"})
        self.assertEqual(deck["cap_b"]["resistance"], "9.0")
        self.assertEqual(deck["cap_c"]["initial_pressure"], "3.0")
        self.write("svFSI.inp", SVFSI.replace("Windkessel", "Coupled"))
        self.deck()
        self.assertIn("svFSI.inp:22: the condition on 'cap_b' cannot be imported", self.output)

    def test_names_the_line_of_a_fault(self):
        for name, old, new, message in [
            ("rcrt.dat", "1.0 50", "1.0 60", "13: the distal pressure varies"),
            ("rcrt.dat", "1.0 50\n", "", "12: the file ends before"),
            ("rcrt.dat", "8e-4", "-8e-4", "10: the capacitance cannot be negative"),
            ("rcrt.dat", "8e-4", "0,0008", "10: expected the capacitance"),
            ("solver.inp", "4 3", "4 5", "6: no set_surface_id_vtp .* surface 5"),
            ("solver.inp", "4 3", "4", "6: expected the numbers of 2"),
            ("job.svpre", "q.flow", "none.flow", "5: there is no file"),
            ("job.svpre", "vtp 4", "vtp 3", "3: surface 3 is already"),
            ("svFSI.inp", ", 1212.0", "", "19: expected the three values"),
            ("svFSI.inp", "BC: third", "BC: fourth", "15: there is no face 'fourth'"),
            ("svFSI.inp", "Neu }", "Neu", "29: its { is never closed"),
            ("svFSI.inp", "#Time", "Time", "18: 'time dependence' is already given on line 17"),
            ("solver.xml", "8e-4", "C", "13: expected the capacitance"),
            ("solver.xml", "</Density>", "", "16: this is not XML"),
        ]:
            with self.subTest(message):
                files = SVSOLVER if name in SVSOLVER else {name: XML if "xml" in name else SVFSI}
                self.write_only(files | {name: files[name].replace(old, new)})
                self.assert_refused(f"{name}:{message}")
        self.write_only({"rcrt.dat": RCRT})
        self.assert_refused("rcrt.dat:2: this outlet has no name")
        self.write_only({"rcrt.dat": NAMED_RCRT.replace("90", "91"), "solver.xml": XML})
        self.assert_refused("solver.xml:12: 'cap_b' has other values at .*rcrt.dat:9")

    def test_the_deck_runs_to_the_pressure_of_its_windkessels(self):
        self.write_only({"rcrt.dat": "2 \n1\ncap_b\n10\n0.01\n90\n0 50\n"})
        self.deck("--inlet=cap_a", "--wall=cap_c")
        outlet = self.report_of("vms", "a.toml")["results"]["faces"]["cap_b"]
        self.assertAlmostEqual(outlet["flow_rate"], 1, delta=1e-3)
        self.assertAlmostEqual(outlet["pressure"], 150, delta=1)
