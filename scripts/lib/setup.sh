# shellcheck shell=bash
# shellcheck disable=SC2034  # the lists are used by the scripts that source this one
# Shared by the scripts: finds the project, installs missing packages and builds.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

build_packages=(g++ cmake ninja-build libfmt-dev libcli11-dev nlohmann-json3-dev libtomlplusplus-dev
  libmuparser-dev libopenmpi-dev openmpi-bin libmetis-dev opencl-clhpp-headers ocl-icd-opencl-dev
  pocl-opencl-icd libhdf5-openmpi-dev libeigen3-dev)
# Without these two, apt gives hypre OpenBLAS, which starts a thread per core in every rank.
build_packages+=(libhypre-dev libblas-dev liblapack-dev)
[[ ${CI:-} != true ]] || build_packages+=(hipcc libtrilinos-kokkos-dev)
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev)
tool_packages=(python3-h5py python3-matplotlib)
venv_packages=(python3-venv libgl1 libxrender1)  # pip's VTK loads these libraries
venv=$root/build/venv

# For compilers, which touch much fresh memory: huge pages spare them most page faults.
huge_pages=GLIBC_TUNABLES=glibc.malloc.hugetlb=1

has() { command -v "$1" >/dev/null; }
core_count() { env -u OMP_NUM_THREADS nproc; }

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! has apt-get; then
    echo "This is not Debian or Ubuntu. Have the equivalents of these installed: $*"
    return
  fi
  local package log missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  (($(id -u) == 0)) || apt=(sudo "${apt[@]}")
  if has "${apt[0]}"; then
    echo "Installing missing packages: ${missing[*]}"
    log=$({ "${apt[@]}" update && "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"; } 2>&1) &&
      return
    echo "$log" >&2
  fi
  echo "error: cannot install these missing packages: ${missing[*]}" >&2
  echo "Without root, use the conda environment of environment.yml: see docs/building.md." >&2
  return 2
}

# For packages that are worth neither a password nor a failure.
install_if_root() {
  if (($(id -u) == 0)) && has apt-get; then install_packages "$@" || true; fi
}

# configure PRESET [CMAKE OPTION...]. With CI=true, warnings are errors and no part is optional.
configure() {
  local preset=$1 options=() cache=$root/build-$1/CMakeCache.txt earlier_cache=
  shift
  if [[ ${CI:-} == true ]]; then
    options=(-DTERCET_WERROR=ON -DTERCET_OPENCL=ON -DTERCET_TEST_SHARDS=ON)
    [[ $preset == bundle ]] || options+=(-DTERCET_MPI=ON -DTERCET_HDF5=ON)
    [[ $preset == debug ]] || options+=(-DTERCET_CUDA=ON)
    [[ $preset != debug ]] || options+=(-DCMAKE_CXX_FLAGS_DEBUG=-Og) # line numbers take a tenth longer
    [[ $preset != release ]] || options+=(-DTERCET_HIP=ON -DTERCET_METIS=ON -DTERCET_HYPRE=ON -DTERCET_KOKKOS=ON)
  fi
  [[ $preset != release ]] || cache=$root/build/CMakeCache.txt
  if [[ -e $cache ]]; then
    earlier_cache=$(<"$cache")
  else
    [[ -n ${CMAKE_GENERATOR:-} ]] || ! has ninja || options+=(-G Ninja)
    if [[ -z ${CMAKE_CXX_COMPILER_LAUNCHER:-} ]] && has ccache; then
      # Without this, ccache keeps nothing that uses a precompiled header.
      options+=(-DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER="env;CCACHE_SLOPPINESS=pch_defines,time_macros;ccache")
    fi
  fi
  (cd "$root" && cmake --preset "$preset" "${options[@]}" "$@" | sed -n 's/^-- Tercet/Tercet/p') && return
  # The next attempt must inherit neither these options nor what was found with packages missing.
  if [[ -n $earlier_cache ]]; then echo "$earlier_cache" >"$cache"; else rm -f "$cache"; fi
  return 1
}

# Prints the option that narrows build/ to this machine's GPUs, for a value of TERCET_BUILD_FOR. A
# folder that was configured for any GPU stays so, since jobs elsewhere may use its programs.
narrowed_for() {
  local cache=$root/build/CMakeCache.txt
  if [[ ! -e $cache || $(<"$cache") =~ TERCET_BUILD_FOR:STRING=(here|tests|long_tests) ]]; then
    echo "-DTERCET_BUILD_FOR=$1"
  else
    echo -DTERCET_BUILD_FOR=any
  fi
}

# configure_or_install PACKAGE... -- PRESET [CMAKE OPTION...]
# Installs nothing if CMake finds what it needs, wherever that comes from. CI gets every package.
configure_or_install() {
  local packages=() said=
  while [[ $1 != -- ]]; do packages+=("$1") && shift; done
  shift
  if [[ ${CI:-} != true ]] && has cmake && said=$(configure "$@" 2>&1); then
    echo "$said"
    return
  fi
  install_packages "${packages[@]}" || {
    echo "${said:+CMake said:$'\n'$said}" >&2
    return 2
  }
  configure "$@"
}

# show_progress LABEL: turns the lines of Ninja or Make into a percentage, and passes on all others.
# A terminal gets one line that changes, and a log a line for each quarter.
show_progress() {
  local line percent shown=0 start=$SECONDS clear=
  [[ ! -t 1 ]] || clear=$'\r\e[K'
  while IFS= read -r line; do
    if [[ $line =~ ^\[([0-9]+)/([0-9]+)\] ]]; then
      ((BASH_REMATCH[2] > 2)) || continue # Ninja's check of CMake's files
      percent=$((100 * BASH_REMATCH[1] / BASH_REMATCH[2]))
    elif [[ $line =~ ^\[\ *([0-9]+)%\] ]]; then
      percent=${BASH_REMATCH[1]}
    else
      [[ $line == "ninja: no work to do." ]] || printf '%s%s\n' "$clear" "$line"
      continue
    fi
    if [[ -n $clear ]]; then
      printf '%sBuilding %s: %d%%, %d s' "$clear" "$1" "$percent" $((SECONDS - start))
    elif ((percent / 25 > shown && (SECONDS > start + 1 || percent == 100))); then
      shown=$((percent / 25))
      echo "Building $1: $percent%, $((SECONDS - start)) s"
    fi
  done
  printf %s "$clear"
}

# build PRESET [TARGET...]
build() {
  local preset=$1
  shift
  (cd "$root" && env "$huge_pages" MAKEFLAGS=--no-print-directory NINJA_STATUS='[%f/%t] ' \
    cmake --build --preset "$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(core_count)}" --target "${@:-all}") |
    show_progress "${*:-all}"
}

# Builds the programs in build/. It installs nothing, because the tools call it.
build_programs() {
  configure release
  build release programs
}

# Prints the first Python that has the named modules, looking where scripts/tercet/commands.py does.
python_with() {
  local python candidates=(python3 "$venv/bin/python" /usr/bin/python3) IFS=,
  [[ -z ${PYTHON:-} ]] || candidates=("$PYTHON")
  for python in "${candidates[@]}"; do
    "$python" -c "import $*, sys; sys.exit(sys.version_info < (3, 9))" 2>/dev/null &&
      command -v "$python" && return
  done
  return 1
}

# venv_install PIP ARGUMENT...
venv_install() {
  { [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv" || python3 -m venv --clear "$venv"; } &&
    "$venv/bin/pip" install --quiet "$@"
}

# Installs the pinned tools of requirements-dev.txt into build/venv, and puts them on the PATH.
use_developer_tools() {
  install_packages python3-venv
  if ! cmp --silent "$root/requirements-dev.txt" "$venv/installed.txt"; then
    venv_install --requirement "$root/requirements-dev.txt"
    cp "$root/requirements-dev.txt" "$venv/installed.txt"
  fi
  PATH=$venv/bin:$PATH
}

# Puts the modules of the tools' tests into build/venv, unless some Python has them.
provide_test_modules() {
  if [[ -n ${PYTHON:-} ]] || python_with h5py matplotlib vtkmodules.vtkIOXdmf2 >/dev/null; then return; fi
  install_if_root "${venv_packages[@]}"
  # An older Python cannot have the pinned versions.
  venv_install h5py matplotlib vtk --constraint "$root/requirements-dev.txt" 2>/dev/null ||
    venv_install h5py matplotlib vtk ||
    echo "warning: cannot install h5py, matplotlib and vtk, so the tests that need them are skipped" >&2
}
