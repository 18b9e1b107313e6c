"""The tutorials' own commands run, at small sizes, and print what the pages show."""

import json
import re
import shlex
import shutil
import socket

from workspace import MPIRUN, PROGRAMS, ROOT, WorkspaceTest

TUTORIALS = ROOT / "docs/tutorials"
LAUNCHER = shlex.join(MPIRUN[:-2])
TINY = "--fill=1e-9"  # the least box of each workload

# What may differ between a page's output and a test's, and the pattern that stands for it.
VARYING = {
    "checksum": (r"\b[0-9a-f]{16}\b", "[0-9a-f]{16}"),
    "number": (r"-?\d+(?:\.\d+)?(?:[eE][-+]\d+)?", r"-?\d+(?:\.\d+)?(?:[eE][-+]\d+)?"),
    "processor": ("AMD EPYC", ".+"),
    "host": ("node07", r"\S+"),
    "threads": ("threads", "threads?"),
    "unit": ("[KMG]iB", "[KMG]iB"),
}
NOT_ALWAYS_PRINTED = ("...", "Valid and official")  # the test takes too few repeats


def blocks_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def lines_of(text):
    """Without regard to the width of columns."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def pattern_for(line):
    """Matches the line as another machine or size would print it."""
    varying = "|".join(f"(?P<{name}>{found})" for name, (found, _) in VARYING.items())
    return re.sub(
        f"{varying}|.", lambda m: VARYING[m.lastgroup][1] if m.lastgroup else re.escape(m[0]), line
    )


def gmsh_or_copy(command, options, shipped_mesh):
    """Without Gmsh the command is left out, and a mesh with the same faces takes its place."""
    if shutil.which("gmsh"):
        return {command: f"{command} {options}"}
    return {command: f"cp {shipped_mesh} {command.split()[-1]}"}


class Tutorials(WorkspaceTest):
    def setUp(self):
        super().setUp()
        self.setting = self.programs_with_a_small_roof()  # with it, the tools build nothing
        (self.here / "build").mkdir()
        (self.here / "build/bin").symlink_to(PROGRAMS.resolve())
        for name in ("scripts", "inputs", "docs"):
            (self.here / name).symlink_to(ROOT / name)

    def run_blocks(self, blocks, changes, left_out=()):
        """Returns the lines printed. Each change must find its text, and so must each omission."""
        script = "".join(blocks)
        for old, new in [*((f"{command}\n", "") for command in left_out), *changes.items()]:
            self.assertIn(old, script)
            script = script.replace(old, new)
        shell = ["env", self.setting, "bash", "-euo", "pipefail", "-c"]
        return lines_of(self.run_command(*shell, script))

    def assert_shows(self, page, printed, exact):
        """Lines that start as one of `exact` does must be equal. The rest may differ in numbers."""
        shown = lines_of("".join(blocks_of(page, "text")))
        for start in exact:
            self.assertTrue(any(line.startswith(start) for line in shown), start)
        for line in shown:
            if line.startswith(tuple(exact)):
                self.assertIn(line, printed)
            elif not line.startswith(NOT_ALWAYS_PRINTED):
                self.assertRegex("\n".join(printed), f"(?m)^{pattern_for(line)}$")

    def follow(self, name, changes, exact, files, left_out=()):
        page = TUTORIALS / f"{name}.md"
        printed = self.run_blocks(blocks_of(page, "sh"), changes, left_out)
        self.assert_shows(page, printed, exact)
        for file in files:
            self.assertGreater((self.here / file).stat().st_size, 0, file)
        for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text()):
            self.assertTrue((TUTORIALS / target).exists(), target)
        return printed

    def test_machine(self):
        on_gpus = "--launcher srun --backend cuda --output-dir"
        shutil.copy(PROGRAMS.parent / "mocks/faults.so", self.here)
        faulty = f"env LD_PRELOAD=./faults.so FAULTY_RANK=1 FAULTY_THREAD=0 {LAUNCHER}"
        printed = self.follow(
            "machine",
            changes={
                "--problem laptop": "--problem laptop --repeats=1",
                "bid delivered": "delivered delivered",
                "--burn-in 3 ": f"--burn-in 0.1 {TINY} --launcher={shlex.quote(faulty)} ",
                "scontrol": "echo scontrol",
            },
            left_out=[
                f"scripts/benchmark --burn-in 600 --fill 0.8 --ranks 256 {on_gpus} all-gpus",
                f"scripts/benchmark --ranks 1,8,64,256 {on_gpus} scaling",
            ],
            exact=["Done.", "FAILED.", "4 of 4 jobs", "3 of 3 jobs", "bid/results.json"],
            files=["delivered/results.json", "burn-in/drain.txt", "compared/comparison.html"],
        )
        self.assertIn(f"scontrol update NodeName={socket.gethostname()} State", "\n".join(printed))
        self.assertIn("it has fewer than 5 repeats", printed)
        page = (self.here / "delivered/results.html").read_text()
        self.assertIn(">Passed: ", page)
        self.assertIn('alt="Roofline"', page)
        for row in json.loads((self.here / "burn-in/results.json").read_text())["rows"]:
            self.assertEqual([cause["rank"] for cause in row["burn_in"]["causes"]], [1])
        page = (self.here / "burn-in/results.html").read_text()
        self.assertEqual(page.count('alt="Speed by host and over time"'), 3)

    def test_cloverleaf_and_the_readme(self):
        """The standard deck takes about a second, so it runs at its own size."""
        exact = ["87 steps", "kinetic_energy", "checksum:", "verdict:"]
        printed = self.follow(
            "cloverleaf",
            changes={"mpirun": LAUNCHER},
            exact=[*exact, "Test problem", "step: 87", "warning:"],
            files=["clover/clover.out", "first.json", "shock/fields.xdmf", "density.png"],
        )
        checksums = [line for line in printed if line.startswith("checksum:")]
        self.assertEqual(checksums[:4], checksums[:1] * 4)
        self.assert_shows(ROOT / "README.md", printed, exact)

    def test_cylinder(self):
        mesher = "gmsh -3 inputs/bdf/turek2d.geo -o channel.msh"
        self.follow(
            "cylinder",
            changes={
                **gmsh_or_copy(mesher, "", "inputs/bdf/turek2d.msh"),
                "degree=5": "degree=5 --set time.end=0.02 --set average.from=0",
            },
            exact=["the deck is valid", "verdict:"],
            files=["cylinder/history.csv", "wake.png", "forces.png"],
        )
        (excerpt,) = blocks_of(TUTORIALS / "cylinder.md", "toml")
        deck = lines_of((ROOT / "inputs/bdf/shedding.toml").read_text())
        self.assertEqual([line for line in lines_of(excerpt) if line not in deck], [])

    def test_vessel(self):
        mesher = "gmsh -3 inputs/vms/stenosis.geo -o stenosis.msh"
        self.follow(
            "vessel",
            changes={
                **gmsh_or_copy(mesher, "-setnumber h 0.1", "inputs/vms/pipe_v41_binary.msh"),
                "--fields-every 0": "--fields-every 0 --set time.steps=200",
            },
            exact=["the deck is valid", "verdict:"],
            files=["vessel/wall_shear.csv", "vessel/fields.xdmf", "settling.png", "shear.png"],
        )

    def test_the_example_app(self):
        """The page's other commands build, and are left out."""
        first = blocks_of(TUTORIALS / "new-app.md", "sh")[:1]
        printed = self.run_blocks(first, {"mpirun": LAUNCHER})
        one_rank, _, two_ranks = (line for line in printed if line.startswith("checksum:"))
        self.assertEqual(one_rank, two_ranks)
        self.assert_shows(TUTORIALS / "new-app.md", printed, ["500 steps", "verdict:"])
