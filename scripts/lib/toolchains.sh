# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154  # `root`, `work` and `runner` are those of check-toolchains
# One function check_NAME for each toolchain of scripts/check-toolchains.

# conda_packages NAME ARGUMENT... makes $work/NAME, once.
conda_packages() {
  local prefix=$work/$1
  shift
  [[ -d $prefix/conda-meta ]] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
}

# build_in NAME [CMAKE OPTION...] builds $work/build-NAME, with only the parts that options turn on.
build_in() {
  local folder=$work/build-$1
  shift
  cmake -S "$root" -B "$folder" -DTERCET_{MPI,HDF5,OPENCL,CUDA,HIP,KOKKOS,RAJA,TESTS}=OFF -DTERCET_WERROR=ON "$@" >/dev/null
  cmake --build "$folder" --parallel "$(core_count)" >"$folder/log" 2>&1 ||
    { grep -A 3 -m 10 -E 'error|undefined' "$folder/log" >&2 && false; }
}

# The oldest of each, and MPI without METIS.
build_with_gcc11() {
  install_packages g++-11
  conda_packages fmt8 --no-deps fmt=8.1.1
  build_in gcc11 -DCMAKE_CXX_COMPILER=g++-11 -Dfmt_DIR="$work/fmt8/lib/cmake/fmt" \
    -DTERCET_{MPI,OPENCL}=ON -DTERCET_METIS=OFF
}

check_gcc11() {
  build_with_gcc11
  runner=(mpirun --allow-run-as-root --oversubscribe -n 2 env OMP_NUM_THREADS=1)
  check_answers "$work/build-gcc11/bin"
}

check_intel_opencl() {
  build_with_gcc11
  conda_packages intel-opencl intel-opencl-rt
  local bin=$work/build-gcc11/bin
  run_deck "$bin" bdf --backend cpu --json "$work/bdf.json" >/dev/null
  runner=(env OCL_ICD_VENDORS="$work/intel-opencl/etc/OpenCL/vendors"
    LD_PRELOAD="$work/intel-opencl/lib/libstdc++.so.6")
  check_answers "$bin" --backend opencl
  run_deck "$bin" bdf --backend opencl --reference "$work/bdf.json" --same-bits --quiet
  echo "  bdf: the same bits as this build's cpu backend"
}

# As a user without root, from environment.yml to scripts/run, in a copy of the sources.
check_conda() {
  local home=$work/conda user=()
  mkdir -p "$home/tercet"
  git -C "$root" ls-files -z | tar --create --directory "$root" --null --files-from - | tar --extract --directory "$home/tercet"
  cp "$(command -v micromamba)" "$home"
  if ((EUID == 0)); then
    chown -R nobody "$home"
    user=(setpriv --reuid nobody --regid nogroup --clear-groups)
  fi
  local micromamba=("${user[@]}" env --chdir "$home/tercet" HOME="$home" MAMBA_ROOT_PREFIX="$home/mamba"
    PATH=/usr/bin:/bin "$home/micromamba")
  [[ -d $home/mamba/envs/tercet ]] || "${micromamba[@]}" create --quiet --yes --file environment.yml
  runner=("${micromamba[@]}" run --name tercet)
  "${runner[@]}" cmake --preset release -DTERCET_{MPI,METIS,HYPRE,HDF5,OPENCL,WERROR}=ON -DTERCET_{CUDA,HIP,KOKKOS}=OFF >/dev/null
  "${runner[@]}" scripts/run >"$home/log" 2>&1 || { tail -n 30 "$home/log" >&2 && false; }
  runner+=(mpirun -n 2 env OMP_NUM_THREADS=1)
  check_answers "$home/tercet/build/bin"
}

check_clang() {
  install_packages clang-19 libomp-19-dev
  build_in clang -DCMAKE_CXX_COMPILER=clang++-19
  check_answers "$work/build-clang/bin"
}

# conda-forge's icpx comes without OpenMP.
check_icpx() {
  conda_packages icpx dpcpp_impl_linux-64 llvm-openmp
  build_in icpx -DCMAKE_CXX_COMPILER="$work/icpx/bin/icpx" -DCMAKE_CXX_FLAGS="-idirafter $work/icpx/include" \
    -DCMAKE_EXE_LINKER_FLAGS="-L$work/icpx/lib -Wl,-rpath,$work/icpx/lib"
  check_answers "$work/build-icpx/bin"
}

# Unpacks Debian's arm64 libraries, without making the system know of that architecture.
fetch_arm_libraries() {
  local folder=$work/arm64 package
  [[ ! -d $folder/usr ]] || return 0
  mkdir -p "$folder/lists/partial"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
    -o Dir::State::Lists="$folder/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$folder")
  "${apt[@]}" update
  (cd "$folder" && "${apt[@]}" download libfmt-dev libfmt9 libmuparser-dev libmuparser2v5 libtomlplusplus-dev libtomlplusplus3)
  for package in "$folder"/*.deb; do dpkg-deb --extract "$package" "$folder"; done
}

# check_on_arm NAME CORE, where QEMU knows the core by the same name as GCC.
check_on_arm() {
  install_packages g++-aarch64-linux-gnu qemu-user
  fetch_arm_libraries
  build_in "$1" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DTERCET_ARCH="$2" \
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_PREFIX_PATH="$work/arm64/usr"
  runner=(qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu "$2")
  check_answers "$work/build-$1/bin"
}

check_neon() { check_on_arm neon neoverse-n1; }

check_sve() {
  check_on_arm sve a64fx
  if qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max,sve256=on "$work/build-sve/bin/tercet-roof" --check 2>&1; then
    echo "error: the build for 512 bits ran on 256" >&2
    return 1
  fi | sed 's/^error:/  refused as it should be:/'
}

# Compiled, but not run. Debian's hipcc is too old for MI300.
check_gfx942() {
  install_packages clang-19 lld-19 hipcc
  conda_packages rocm --no-deps rocm-device-libs=6.4.3
  local folder=$work/build-gfx942
  build_in gfx942 -DTERCET_HIP=ON -DCMAKE_CXX_FLAGS_RELEASE=-O0 -DCMAKE_HIP_ARCHITECTURES=gfx942 \
    -DTERCET_HIP_COMPILER=/usr/bin/clang++-19 \
    -DCMAKE_HIP_FLAGS="--rocm-path=/usr --rocm-device-lib-path=$work/rocm/lib/amdgcn/bitcode"
  "$root/scripts/hip-registers" "$folder" >"$folder/registers.txt"
  echo "  compiled; see $folder/registers.txt"
}
