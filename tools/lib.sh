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

packages_in() {
  grep -v -e '^#' -e '^$' "tools/packages/$1.txt"
}

# install_packages LIST...: installs what is missing from those lists in tools/packages/.
install_packages() {
  local list package wanted=() missing=() as_root=()
  for list in "$@"; do
    mapfile -t -O "${#wanted[@]}" wanted < <(packages_in "$list")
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

# conda_environment FOLDER PACKAGE...: installs just those there, from conda-forge.
conda_environment() {
  local folder=$1 wanted=("${@:2}")
  [[ $(cat "$folder/wanted" 2>/dev/null) != "$folder ${wanted[*]}" ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba on the PATH, to install from conda-forge. It is a single program that needs no root:" \
      "see 'Micromamba Installation' in Mamba's documentation, or run: conda install -c conda-forge micromamba" >&2
    return 1
  fi
  echo "Installing into $folder: ${wanted[*]}" >&2
  rm -rf "$folder"
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "${wanted[@]}"
  echo "$folder ${wanted[*]}" >"$folder/wanted"
}

# configure FOLDER [CMAKE_OPTION...]: a new folder gets Ninja; one that exists keeps its own.
configure() {
  local folder=$1 first_time=()
  shift
  [[ -f $folder/CMakeCache.txt ]] || first_time=(-G Ninja)
  cmake -S . -B "$folder" --log-level=WARNING "${first_time[@]}" "$@"
}

# build FOLDER [TARGET...]
build() {
  cmake --build "$1" --parallel "$(build_jobs)" --target "${2:-all}" "${@:3}"
}

# skipped_tests FOLDER: prints "reason<TAB>test" for each test that skipped in CTest's last run there. CTest itself
# gives no reasons, and does not see a skip inside a program that it runs as one test.
skipped_tests() {
  awk '
    # GoogleTest gives the reason on the line after "FILE:LINE: Skipped".
    /^\[ RUN      \] / { test = $4 }
    previous ~ /: Skipped$/ { print $0 "\t" test }
    # With -v, unittest prints "test (module.Class.test) ... skipped REASON", with any docstring in between.
    /^test[^ ]* \([^ ]+\)/ { test = $2; gsub(/[()]/, "", test) }
    sub(/.* \.\.\. skipped ./, "") { print substr($0, 1, length($0) - 1) "\t" test; told = 1 }
    /^[0-9]+\/[0-9]+ Test: / { program = $3; told = 0 }
    /^OK \(skipped=/ && !told { print "in part; unittest -v gives the reason\t" program }
    { previous = $0 }' "$1/Testing/Temporary/LastTest.log"
}

# summarise_skips: lists the lines of skipped_tests by reason.
summarise_skips() {
  LC_ALL=C sort -u | awk -F '\t' '
    NF < 2 { next }
    $1 != reason { reason = $1; print "Skipped, so not checked (" reason "):" }
    { print "  " $2 }'
}
