"""What CMake chooses to build, on machines that stand-ins describe."""

import json
import os
import re
import shutil
import unittest

from workspace import ROOT, WorkspaceTest, cached


class ConfigureTest(WorkspaceTest):
    PARTS = ()  # those that are left to be found

    def configure(self, *options, status=0):
        parts = {"MPI", "METIS", "HYPRE", "HDF5", "TESTS"}
        parts |= {file.parent.name.upper() for file in ROOT.glob("common/device/*/backend.cmake")}
        off = [f"-DTERCET_{part}=OFF" for part in parts - set(self.PARTS)]
        same = [f"-D{name}={cached(name)}" for name in ("CMAKE_CXX_COMPILER", "CMAKE_PREFIX_PATH")]
        environment = ["env", "-u", "CUDAARCHS", f"PATH={self.here}:{os.environ['PATH']}"]
        cmake = [cached("CMAKE_COMMAND"), "-S", ROOT, "-B", "b", "-G", cached("CMAKE_GENERATOR")]
        said = self.run_command(*environment, *cmake, *off, *same, *options, status=status)
        return " ".join(said.split())

    def stand_in(self, name, body):
        (self.here / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.here / name).chmod(0o755)

    def compiled(self, pattern):
        """What the pattern's group matches in the names of the files that the build compiles."""
        commands = json.loads((self.here / "b/compile_commands.json").read_text())
        return {name for command in commands for name in re.findall(pattern, command["file"])}


class Host(ConfigureTest):
    def test_a_degree_brings_its_multigrid_level_and_no_other(self):
        self.configure("-DTERCET_BDF_DEGREES=2;9")
        self.assertEqual(self.compiled(r"bdf_elements_(\d+)_cpu"), {"2", "9"})
        self.assertEqual(self.compiled(r"bdf_smoother_(\d+)_cpu"), {"2", "5", "9"})
        for wrong in ("14", "0", "7;seven", ""):
            said = self.configure(f"-DTERCET_BDF_DEGREES={wrong}", status=1)
            self.assertIn(f"TERCET_BDF_DEGREES is '{wrong}'", said)

    def test_fast_math_is_refused(self):
        said = self.configure("-DCMAKE_CXX_FLAGS=-O2 -ffast-math", status=1)
        self.assertIn("CMAKE_CXX_FLAGS has -ffast-math", said)


@unittest.skipUnless(shutil.which("nvcc"), "needs the CUDA Toolkit")
@unittest.skipIf(os.path.exists("/dev/nvidia0"), "needs a machine without a GPU")
class Cuda(ConfigureTest):
    PARTS = ("CUDA",)

    def degrees(self):
        return self.compiled(r"bdf_elements_(\d+)_cuda")

    def test_only_a_plain_build_serves_every_gpu(self):
        self.assertRegex(self.configure(), r"architectures: \d\d-virtual 80-real 90")
        self.assertEqual(len(self.degrees()), 13)
        marches = self.compiled(r"hydro_(fused\w*)_cuda")
        self.assertEqual(marches, {"fused_warps", "fused_warps_single"})

        self.stand_in("nvidia-smi", "echo 'NVIDIA-SMI has failed 1.0'; exit 9")
        said = self.configure("-DTERCET_BUILD_FOR=here")
        self.assertRegex(said, "CUDA: OFF .*no NVIDIA GPU.*-DTERCET_BUILD_FOR=any")
        self.assertEqual(self.degrees(), set())

        self.assertIn("architectures: 90 --", self.configure("-DTERCET_BUILD_FOR=tests"))
        self.assertEqual(self.degrees(), {"2", "3", "7", "13"})

        self.stand_in("nvidia-smi", "echo 8.0; echo 8.6; echo 8.0")
        self.assertIn("architectures: 80 86 --", self.configure("-DTERCET_BUILD_FOR=here"))
        self.assertEqual(len(self.degrees()), 13)

        self.stand_in("nvidia-smi", "echo 5.2")
        self.assertIn("cannot compile for this machine's sm_52", self.configure())
        self.assertIn("architectures: 89 --", self.configure("-DCMAKE_CUDA_ARCHITECTURES=89"))


@unittest.skipUnless(cached("TERCET_HIP_LIBRARY"), "needs HIP")
@unittest.skipIf(os.path.exists("/dev/kfd"), "needs a machine without a GPU")
class Hip(ConfigureTest):
    PARTS = ("HIP",)

    def test_a_build_for_here_takes_the_agents_of_rocm(self):
        options = ["-DTERCET_BUILD_FOR=here", f"-DTERCET_HIP_ENUMERATOR={self.here}/agents"]
        self.stand_in("agents", "echo gfx000")
        self.assertRegex(self.configure(*options), "HIP: OFF .*no AMD GPU.*BUILD_FOR=any")
        self.stand_in("agents", "echo gfx000; echo gfx908; echo gfx908")
        self.assertIn("architectures: gfx908 --", self.configure())


@unittest.skipUnless(cached("hypre_is_usable"), "needs hypre")
class Hypre(ConfigureTest):
    """Copies of the real headers stand in for those of other builds."""

    PARTS = ("MPI", "HYPRE")

    def configure_with(self, setting, *options):
        headers = self.here / "hypre"
        shutil.copytree(cached("HYPRE_INCLUDE_DIR"), headers, dirs_exist_ok=True)
        config = (headers / "HYPRE_config.h").read_text()
        config = re.sub(r"RELEASE_NUMBER \d+", "RELEASE_NUMBER 22900", config)
        (headers / "HYPRE_config.h").write_text(f"{config}\n{setting}\n")
        return self.configure(f"-DHYPRE_INCLUDE_DIR={headers}", *options)

    def test_other_builds_are_used_or_left_out_for_the_true_reason(self):
        # hypre 2.29's HYPRE_Init opens the device (src/utilities/general.c).
        self.assertIn("must be 2.31 or later", self.configure_with("#define HYPRE_USING_GPU 1"))

        # hypre 3.0's _hypre_utilities.h includes this header. The setting is then taken back, since
        # the rest of Umpire is not here.
        umpire = "#define HYPRE_USING_UMPIRE 1\n#include <umpire/config.hpp>\n"
        umpire += "#undef HYPRE_USING_UMPIRE"
        self.assertIn("set UMPIRE_INCLUDE_DIR", self.configure_with(umpire))
        (self.here / "elsewhere/umpire").mkdir(parents=True)
        (self.here / "elsewhere/umpire/config.hpp").touch()
        found = self.configure_with(umpire, f"-DCMAKE_INCLUDE_PATH={self.here}/elsewhere")
        self.assertIn("HYPRE: ON", found)
