"""A Spack recipe, UNTRIED. Save it as packages/tercet/package.py, and set `git` to your clone."""

from spack.package import CMakePackage, CudaPackage, depends_on, variant, version


class Tercet(CMakePackage, CudaPackage):
    """CFD mini-apps that give the same bits on every device and rank count."""

    git = "file:///path/to/tercet"
    version("main", branch="main")

    variant("mpi", default=True, description="More than one rank")
    variant("hdf5", default=True, description="Fields and checkpoints")
    variant("opencl", default=False, description="The OpenCL backend")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    for library in ("cli11", "eigen", "fmt", "muparser", "nlohmann-json", "tomlplusplus"):
        depends_on(library)
    depends_on("mpi", when="+mpi")
    depends_on("metis~int64", when="+mpi")
    depends_on("hdf5@1.10.7:+mpi", when="+hdf5+mpi")
    depends_on("hdf5@1.10.7:~mpi", when="+hdf5~mpi")
    depends_on("ocl-icd", when="+opencl")
    depends_on("opencl-clhpp", when="+opencl")
    depends_on("cuda@12:", when="+cuda")

    def cmake_args(self) -> list[str]:
        parts = ("mpi", "hdf5", "opencl", "cuda")
        switches = [self.define_from_variant(f"TERCET_{part.upper()}", part) for part in parts]
        return [*switches, self.define("TERCET_TESTS", False), self.define("TERCET_ARCH", "")]
