# shellcheck shell=bash
# Shared by the scripts: finds the project, installs missing packages and builds.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# shellcheck disable=SC2034  # used by the scripts that source this one
build_packages=(g++ cmake make libfmt-dev libcli11-dev nlohmann-json3-dev libtomlplusplus-dev
  libmuparser-dev libopenmpi-dev openmpi-bin libmetis-dev opencl-clhpp-headers ocl-icd-opencl-dev
  pocl-opencl-icd libhdf5-openmpi-dev libgtest-dev libgmock-dev librapidcheck-dev libeigen3-dev)

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Have the equivalents of these installed: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing missing packages: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# configure PRESET [CMAKE OPTION...]. With CI=true, warnings are errors and no part is optional.
configure() {
  local preset=$1 strict=()
  shift
  if [[ ${CI:-} == true ]]; then
    strict=(-DTERCET_WERROR=ON -DTERCET_OPENCL=ON)
    # Spills are errors only without Blackwell's code, so that is left to the bundle.
    [[ $preset == bundle ]] || strict+=(-DTERCET_MPI=ON -DTERCET_HDF5=ON -DTERCET_CUDA_BLACKWELL=OFF)
    [[ $preset == debug ]] || strict+=(-DTERCET_CUDA=ON)
  fi
  (cd "$root" && cmake --preset "$preset" "${strict[@]}" "$@" | sed -n 's/^-- Tercet/Tercet/p')
}

# build PRESET [TARGET...]
build() {
  local preset=$1
  shift
  (cd "$root" && MAKEFLAGS=--no-print-directory \
    cmake --build --preset "$preset" --parallel "$(env -u OMP_NUM_THREADS nproc)" --target "${@:-all}")
}

# Builds the programs in build/, unless TERCET_BIN names a folder that has them.
build_programs() {
  [[ -z ${TERCET_BIN:-} ]] || return 0
  install_packages "${build_packages[@]}"
  configure release
  build release tercet-hydro tercet-bdf tercet-vms tercet-roof
}

# run_python_tool NAME PACKAGE... -- ARGUMENT...
# Runs lib/NAME.py with Debian's Python and those packages, or else with the Python in $PYTHON.
run_python_tool() {
  local name=$1 packages=()
  shift
  while [[ $1 != -- ]]; do packages+=("$1") && shift; done
  shift
  [[ -n ${PYTHON:-} ]] || install_packages "${packages[@]}" >&2
  exec "${PYTHON:-/usr/bin/python3}" -B "$root/scripts/lib/$name.py" "$@"
}

# Installs the pinned tools of requirements-dev.txt into build/venv, and puts them on the PATH.
use_developer_tools() {
  install_packages python3-venv
  local venv=$root/build/venv
  if ! cmp --silent "$root/requirements-dev.txt" "$venv/installed.txt"; then
    /usr/bin/python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --requirement "$root/requirements-dev.txt"
    cp "$root/requirements-dev.txt" "$venv/installed.txt"
  fi
  PATH=$venv/bin:$PATH
}
