# All that Tercet and its tests need, for a user without root:
#   conda env create --file environment.yml && conda run --name tercet scripts/run
name: tercet
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_linux-64  # on Arm, write linux-aarch64 in these two; on POWER, linux-ppc64le
  - gxx_linux-64
  - cmake
  - ninja
  - cli11
  - eigen
  - fmt
  - muparser
  - nlohmann_json
  - tomlplusplus
  - mpich
  - metis
  - hypre >=2.26
  - hdf5 >=2 mpi_mpich*
  - clhpp
  - ocl-icd
  - pocl-cpu
  # For the tools
  - python
  - h5py
  - matplotlib-base
  - vtk-base
  # For the tests
  - gtest
  - gmock
  - rapidcheck
