# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the top of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Compiling takes up to 2 GB a job, which a machine with many cores may not have for each.
build_jobs() {
  local cores memory
  cores=$(nproc)
  memory=$(awk '/^MemTotal:/ { print int($2 / 2e6) }' /proc/meminfo)
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((memory < 1 ? 1 : memory < cores ? memory : cores))}"
}

# install_packages LIST...: installs what is missing from those lists in tools/packages/.
install_packages() {
  local list package wanted=() missing=() as_root=()
  for list in "$@"; do
    mapfile -t -O "${#wanted[@]}" wanted < <(grep -v -e '^#' -e '^$' "tools/packages/$list.txt")
  done
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. Make sure that it has these packages (Debian's names): ${wanted[*]}" >&2
    return
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq || true # One stale source need not stop the rest.
  if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"; then
    echo "They could not be installed. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}

# python_environment: makes build/venv, whose Python can build and test the module.
python_environment() {
  install_packages python
  [[ -x build/venv/bin/pip ]] || /usr/bin/python3 -m venv build/venv
  build/venv/bin/pip install --quiet --no-compile --disable-pip-version-check --requirement tools/packages/pypi.txt
}

# copy_licence_of FILE FOLDER: that of the Debian package which owns the file.
copy_licence_of() {
  local package
  # dpkg may know a file in /usr/lib as one in /lib.
  package=$(dpkg-query -S "*$(realpath "$1" | sed 's,^/usr,,')" | sed -n '1s/[:,].*//p') || {
    echo "No Debian package owns $1: add its licence to $2 yourself." >&2
    return
  }
  install -D -m 644 "/usr/share/doc/$package/copyright" "$2/$package"
}

# copy_header_licences FOLDER: of the libraries that are compiled into the programs.
copy_header_licences() {
  local header
  for header in /usr/include/{boost/version.hpp,CL/opencl.hpp,eigen3/Eigen/Core,nlohmann/json.hpp}; do
    copy_licence_of "$header" "$1"
  done
}

# empty_icu_data FOLDER: DCMTK needs libxml2, which needs ICU's 31 MB of character tables. mixel parses no XML, so a
# package's copy of them gives way to a library with the same name and symbol, and no tables.
empty_icu_data() {
  local library name symbol
  for library in "$1"/libicudata*; do
    [[ -f $library ]] || continue
    name=$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')
    symbol=$(nm -D --defined-only "$library" | grep -o 'icudt[0-9]*_dat')
    echo "const char ${symbol}[64] = {0};" | cc -shared -nostdlib -fPIC -x c - -Wl,-soname,"$name" -o "$library"
  done
}

# configure FOLDER [CMAKE_OPTION...]: a new folder gets Ninja and a unity build; one that exists keeps its own.
configure() {
  local folder=$1 first_time=()
  shift
  [[ -f $folder/CMakeCache.txt ]] || first_time=(-G Ninja -DCMAKE_UNITY_BUILD=ON)
  cmake -S . -B "$folder" --log-level=WARNING "${first_time[@]}" "$@"
}

# build FOLDER [TARGET...]
build() {
  cmake --build "$1" --parallel "$(build_jobs)" --target "${2:-all}" "${@:3}"
}
