"""What the scripts and tools install and find, in a copy of them with stand-ins on the PATH."""

import os
import re
import shutil
import sys
from unittest.mock import patch

from workspace import ROOT, WorkspaceTest

UTILITIES = ["bash", "dirname", "env", "ln", "mkdir", "mktemp", "nproc", "rm", "sed", "touch"]
STAND_INS = {
    "apt-get": 'case "$*" in *install*) touch "$HOME/libraries";; esac',
    "cmake": """case "$*" in --preset*)
        echo "$*" > build/CMakeCache.txt
        echo '-- Tercet with MPI: OFF, for a reason'
        [ -e "$HOME/libraries" ] || { echo 'no fmt' >&2; exit 1; };;
    --build*)
        for k in 1 2 3 4 5 6 7 8 9; do echo "[$k/9] Building CXX object $k"; done
        echo 'a.cpp: warning: of the compiler'
        [ ! -e "$HOME/broken" ]
    esac""",
    "ctest": "",
    "dpkg-query": "exit 1",
    "id": "echo 0",
    "python3": "",
    "sudo": '"$@"',
}


class CopyTest(WorkspaceTest):
    def setUp(self):
        super().setUp()
        self.scripts = self.here / "checkout/scripts"
        shutil.copytree(ROOT / "scripts", self.scripts)
        for name, body in STAND_INS.items():
            self.stand_in(f"path/{name}", body)
        for name in UTILITIES:
            (self.here / "path" / name).symlink_to(shutil.which(name))
        for app in ("hydro", "bdf", "vms", "roof"):
            self.stand_in(f"checkout/build/bin/tercet-{app}")
        (self.here / "calls").touch()
        environment = patch.dict(os.environ, HOME=str(self.here), PATH=str(self.here / "path"))
        environment.start()
        self.addCleanup(environment.stop)
        for name in ("CI", "PYTHON", "TERCET_BIN", "CMAKE_GENERATOR"):
            os.environ.pop(name, None)

    def stand_in(self, name, body=""):
        path = self.here / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#!/bin/sh\necho "{path.name} $*" >> "$HOME/calls"\n{body}\n')
        path.chmod(0o755)
        return path

    def calls_of(self, programs):
        return "".join(re.findall(rf"(?m)^(?:{programs}) .*\n", (self.here / "calls").read_text()))

    def assert_nothing_installed(self):
        self.assertEqual(self.calls_of("apt-get|sudo|pip"), "")


class RunAndTest(CopyTest):
    def test_nothing_is_installed_where_the_dependencies_are(self):
        (self.here / "libraries").touch()
        for user in (0, 1000):
            self.stand_in("path/id", f"echo {user}")
            for script in ("run", "test"):
                self.assertIn("OFF, for a reason", self.run_command(self.scripts / script))
        self.assert_nothing_installed()

    def test_root_installs_what_each_needs(self):
        self.run_command(self.scripts / "run")
        self.assertRegex(self.calls_of("apt-get"), "libfmt-dev.*python3-matplotlib")
        self.assertNotRegex(
            self.calls_of("apt-get"), "gtest|gmock|rapidcheck|oclgrind|hipcc|kokkos"
        )
        (self.here / "libraries").unlink()
        self.run_command(self.scripts / "test")
        self.assertRegex(self.calls_of("apt-get"), "libgtest-dev.*oclgrind")
        self.assertEqual(self.calls_of("sudo"), "")

    def test_root_installs_nothing_if_cmake_finds_all(self):
        (self.here / "libraries").touch()
        self.run_command("env", "PYTHON=false", self.scripts / "run")
        self.assertEqual(self.calls_of("apt-get"), "")

    def test_a_first_run_is_quiet_and_shows_hydro_before_it_builds_the_rest(self):
        output = self.run_command(self.scripts / "run")
        self.assertNotRegex(output, "no fmt|CXX object")
        self.assertRegex(output, "(?s)Building tercet-hydro: 100%.*warning: of the compiler")
        order = (
            r"(?s)BUILD_FOR=here.*tercet-hydro\ntercet-hydro .*programs\ntercet-bdf .*tercet-vms"
        )
        self.assertRegex(self.calls_of(r"cmake|tercet-\w+"), order)

    def test_a_failed_build_runs_nothing(self):
        (self.here / "broken").touch()
        self.run_command(self.scripts / "run", status=1)
        self.assertEqual(self.calls_of(r"tercet-\w+"), "")

    def test_ninja_and_ccache_are_used_where_present(self):
        (self.here / "libraries").touch()
        cache = self.here / "checkout/build/CMakeCache.txt"
        self.run_command(self.scripts / "run")
        self.assertNotRegex(cache.read_text(), "Ninja|ccache")
        cache.unlink()
        self.stand_in("path/ninja")
        self.stand_in("path/ccache")
        self.run_command(self.scripts / "run")
        self.assertRegex(cache.read_text(), "-G Ninja.*ccache")

    def test_a_folder_for_any_gpu_is_never_narrowed(self):
        (self.here / "libraries").touch()
        cache = self.here / "checkout/build/CMakeCache.txt"
        for script, earlier, chosen in [
            ("run", "any", "any"),
            ("test", "any", "any"),
            ("run", "tests", "here"),
            ("test", "here", "tests"),
        ]:
            cache.write_text(f"TERCET_BUILD_FOR:STRING={earlier}\n")
            self.run_command(self.scripts / script)
            self.assertIn(f"-DTERCET_BUILD_FOR={chosen}", cache.read_text())

    def test_a_user_installs_through_sudo(self):
        self.stand_in("path/id", "echo 1000")
        self.run_command(self.scripts / "run")
        self.assertIn("libfmt-dev", self.calls_of("sudo"))

    def test_a_user_without_sudo_is_told_what_is_missing_and_keeps_the_cache(self):
        self.stand_in("path/id", "echo 1000")
        (self.here / "path/sudo").unlink()
        cache = self.here / "checkout/build/CMakeCache.txt"
        cache.write_text("earlier\n")
        output = self.run_command(self.scripts / "test", status=2)
        self.assertRegex(output, "(?s)libfmt-dev.*environment.yml.*no fmt")
        self.assertEqual(cache.read_text(), "earlier\n")
        self.assert_nothing_installed()

    def test_the_tests_go_on_if_pip_cannot_fetch_their_modules(self):
        (self.here / "libraries").touch()
        self.stand_in("path/id", "echo 1000")
        (self.scripts / "lib/h5py.py").write_text("raise ImportError")
        self.stand_in("path/python3", "exit 1")
        self.stand_in("checkout/build/venv/bin/pip", "exit 1")
        output = self.run_command("env", f"PYTHONPATH={self.scripts}/lib", self.scripts / "test")
        self.assertIn("skipped", output)
        self.assertIn("h5py matplotlib vtk", self.calls_of("pip"))
        self.assertIn("--preset release", self.calls_of("ctest"))
        self.assertEqual(self.calls_of("apt-get|sudo"), "")

    def test_ci_installs_hipcc_and_kokkos_and_requires_them(self):
        (self.here / "libraries").touch()
        self.run_command("env", "CI=true", self.scripts / "test")
        self.assertRegex(self.calls_of("apt-get|cmake"), "(?s)hipcc.*-DTERCET_HIP=ON")
        self.assertRegex(self.calls_of("apt-get|cmake"), "(?s)kokkos-dev.*-DTERCET_KOKKOS=ON")


class Tools(CopyTest):
    def setUp(self):
        super().setUp()
        self.stand_in("path/python3", f'exec "{sys.executable}" "$@"')

    def test_a_missing_module_is_named_and_not_installed(self):
        for module in ("h5py", "matplotlib", "numpy", "vtkmodules"):
            (self.scripts / f"{module}.py").write_text("raise ImportError('it is missing')")
        for tool, names in {
            "benchmark": "pip install matplotlib.*matplotlib-base.*python3-matplotlib",
            "compare": "pip install h5py.*conda install.*python3-h5py",
            "import-simvascular": "pip install numpy vtk.*vtk-base.*python3-vtk9",
            "plot": "pip install h5py matplotlib",
        }.items():
            output = self.run_command(self.scripts / tool, "a", "b", status=2)
            self.assertRegex(output, f"(?s)it is missing.*{names}")
        self.assert_nothing_installed()

    def test_the_checkouts_venv_stands_in_for_a_python_that_cannot_load_the_tool(self):
        (self.scripts / "tercet/plot.py").write_text(
            "import os, sys\nos.environ['VENV']\ndef main(): print(sys.argv[1:]); return 1"
        )
        self.stand_in("checkout/build/venv/bin/python", f'VENV=1 exec "{sys.executable}" "$@"')
        self.assertIn(
            "['a b', '-c']", self.run_command(self.scripts / "plot", "a b", "-c", status=1)
        )
        self.run_command("env", "PYTHON=python3", self.scripts / "plot", status=2)
        self.run_command("env", "PYTHON=absent", self.scripts / "plot", status=2)

    def test_a_failed_build_installs_nothing(self):
        self.assertIn("scripts/run", self.run_command(self.scripts / "update-references", status=2))
        self.assert_nothing_installed()

    def test_an_install_runs_through_a_link_and_stays_clean(self):
        shutil.rmtree(self.scripts / "lib")
        (self.here / "path/linked").symlink_to(self.scripts / "project-scaling")
        before = set(self.scripts.rglob("*"))
        self.assertIn("PROJECTION", self.run_command("linked"))
        self.assertEqual(set(self.scripts.rglob("*")), before)

    def test_pips_copy_finds_the_programs_on_the_path(self):
        site = self.scripts.rename(self.here / "site-packages")
        shutil.rmtree(site / "lib")
        show = "from tercet.folders import *; prepare_programs(); print(PROGRAMS, ROOT)"
        roof = self.stand_in("prefix/bin/tercet-roof").resolve()
        (self.here / "path/tercet-roof").symlink_to(roof)
        output = self.run_command("env", f"PYTHONPATH={site}", "python3", "-c", show)
        self.assertEqual(output, f"{roof.parent} {roof.parents[1]}/share/tercet\n")
