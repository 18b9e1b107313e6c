"""The example as a project of its own, outside the checkout."""

import shutil

from workspace import BUILD, PROGRAMS, ROOT, WorkspaceTest, cached

CMAKE = cached("CMAKE_COMMAND")


class OutsideTest(WorkspaceTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "examples/heat", self.here / "heat")

    def configure(self, *options):
        compiler = f"-DCMAKE_CXX_COMPILER={cached('CMAKE_CXX_COMPILER')}"
        generator = ["-G", cached("CMAKE_GENERATOR")]
        self.run_command(CMAKE, "-S", "heat", "-B", "b", *generator, compiler, *options)

    def checksum_of(self, program, backend, precision):
        words = ["--set=nodes=43", f"--backend={backend}", f"--precision={precision}"]
        self.run_command(program, *words, "--json=report.json")
        report = self.read_report()
        self.assertEqual((report["verdict"], report["precision"]), ("passed", precision))
        return report["checksum"]

    def assert_builds_the_example(self):
        """Returns its list of devices."""
        self.run_command(CMAKE, "--build", "b")
        for precision in ("double", "single"):
            self.assertEqual(
                self.checksum_of("b/tercet-heat", "cpu", precision),
                self.checksum_of(PROGRAMS / "tercet-heat", "cpu", precision),
            )
        return self.run_command("b/tercet-heat", "--list-devices")


class Installed(OutsideTest):
    def test_a_moved_install_serves_with_every_backend(self):
        self.run_command(CMAKE, "--install", BUILD, "--component", "library", "--prefix", "first")
        moved = (self.here / "first").rename(self.here / "moved here")
        for file in moved.rglob("*.cmake"):
            self.assertNotIn(f"{ROOT}/c", file.read_text())  # common/ or cmake/
        self.configure(f"-DCMAKE_PREFIX_PATH={moved}", "-DCMAKE_CXX_FLAGS_RELEASE=-O0")
        devices = self.assert_builds_the_example()
        self.assertEqual(devices, self.run_command(PROGRAMS / "tercet-heat", "--list-devices"))
        if "opencl 0:" in devices:  # whose text has the installed headers in it
            self.assertEqual(
                self.checksum_of("b/tercet-heat", "opencl", "double"),
                self.checksum_of("b/tercet-heat", "cpu", "double"),
            )


class Subdirectory(OutsideTest):
    def test_the_sources_serve_in_place_of_an_install(self):
        project = self.here / "heat/CMakeLists.txt"
        found, added = "find_package(Tercet REQUIRED)", f'add_subdirectory("{ROOT}" tercet)'
        project.write_text(project.read_text().replace(found, added))
        self.configure("-DTERCET_BUILD_FOR=tests", "-DCMAKE_CXX_FLAGS_RELEASE=-O0")
        self.assert_builds_the_example()
        self.assertEqual(list(self.here.glob("b/**/tercet-hydro*")), [])
