"""A recipe for Spack 1.x. It has never been loaded by Spack.

Its dependencies' names, versions and variants were checked against spack-packages 1e8cf059e3,
and hypre's against d73b9be0af. Those of Kokkos and RAJA were not checked.
Save it as packages/tercet/package.py in a repository of yours, and set `git` to your clone.
"""

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage


class Tercet(CMakePackage, CudaPackage, ROCmPackage):
    """CFD mini-apps for benchmarking CPUs and GPUs."""

    git = "file:///path/to/tercet"
    version("main", branch="main")

    variant("mpi", default=True, description="More than one rank")
    variant("metis", default=True, when="+mpi", description="Partition meshes with METIS")
    variant("hypre", default=True, when="+mpi", description="Algebraic multigrid in BDF")
    variant("hdf5", default=True, description="Fields and checkpoints")
    variant("opencl", default=False, description="The OpenCL backend")
    variant("kokkos", default=False, description="The Kokkos backend, on the host")
    variant("raja", default=False, description="The RAJA backend")
    variant("python", default=False, description="What the Python tools need")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("cli11@2.1:")
    depends_on("eigen@3.4:")
    depends_on("fmt@8.1:")
    depends_on("muparser@2.3:~wide_char")
    depends_on("nlohmann-json@3.11:")
    depends_on("tomlplusplus")
    depends_on("mpi", when="+mpi")
    depends_on("metis@5:~int64", when="+metis")
    depends_on("hypre@2.26:+mpi+shared~complex precision=double", when="+hypre")
    depends_on("hdf5@1.10.7:+mpi", when="+hdf5+mpi")
    depends_on("hdf5@1.10.7:~mpi", when="+hdf5~mpi")
    depends_on("ocl-icd+headers", when="+opencl")
    depends_on("opencl-clhpp@2.0.13:", when="+opencl")
    depends_on("kokkos~cuda~rocm", when="+kokkos")
    depends_on("raja@2025.09:", when="+raja")
    depends_on("cuda@12:", when="+cuda")
    depends_on("python@3.9:", when="+python", type="run")
    depends_on("py-h5py", when="+python", type="run")
    depends_on("py-matplotlib", when="+python", type="run")

    conflicts("cuda_arch=none", when="+cuda", msg="name the GPU, as in cuda_arch=90")

    def cmake_args(self) -> list[str]:
        spec = self.spec
        options = {
            f"TERCET_{part.upper()}": spec.satisfies(f"+{part}")
            for part in ("mpi", "metis", "hypre", "hdf5", "opencl", "cuda", "kokkos", "raja")
        }
        options["TERCET_HIP"] = spec.satisfies("+rocm")
        options["TERCET_TESTS"] = False
        options["TERCET_ARCH"] = ""  # Spack's compiler wrapper names the target
        if spec.satisfies("+cuda"):
            options["CMAKE_CUDA_ARCHITECTURES"] = spec.variants["cuda_arch"].value
            options["TERCET_CUDA_BLACKWELL"] = False
        if spec.satisfies("+rocm"):
            options["CMAKE_HIP_ARCHITECTURES"] = spec.variants["amdgpu_target"].value
            options["TERCET_HIP_COMPILER"] = spec["hip"].hipcc
        return [self.define(name, value) for name, value in options.items()]
