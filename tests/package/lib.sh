# shellcheck shell=bash
# What the checks of the packages share.
source "$(dirname "${BASH_SOURCE[0]}")/../../tools/lib.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "$0: $1" >&2
  exit 1
}

# build_client FOLDER [CMAKE_OPTION...]
build_client() {
  cmake -S "$1" -B "$1/build" -G Ninja --log-level=WARNING --no-warn-unused-cli "${@:2}"
  build "$1/build"
}

# The example's white matter is a ball of radius 30 mm: 113 ml.
run_embed() {
  "$1" | awk '{ print } $1 == "WM:" && $2 > 105 && $2 < 120 { found = 1 } END { exit !found }' ||
    fail "the example's volumes are wrong"
}

# Three noisy shells, in a format that only the ITK reader knows.
write_nrrd() {
  printf 'NRRD0004\ntype: float\ndimension: 3\nsizes: 24 24 24\nspacings: 4 4 4\nencoding: ascii\n\n' >"$1"
  awk 'BEGIN {
    srand(1)
    for (z = -12; z < 12; z++) for (y = -12; y < 12; y++) for (x = -12; x < 12; x++) {
      r = sqrt(x * x + y * y + z * z)
      print (r < 11 ? (r < 7 ? 110 : r < 9.5 ? 80 : 30) + 6 * rand() : 0)
    }
  }' >>"$1"
}

has_viewer() {
  grep -qiE '^MIXEL_BUILD_VIEWER:BOOL=(on|1|true|yes)$' build/CMakeCache.txt
}

# check_viewer PREFIX
check_viewer() {
  "$1/bin/mixel-view" --version
  [[ $(ldd "$1/bin/mixel-view" | grep -cF "=> $1/") == 2 ]] || fail "mixel-view does not use the installed libraries"
  ls "$1"/share/{man/man1/mixel-view.1*,bash-completion/completions/mixel-view}
}

run_mixel() {
  write_nrrd "$scratch/ball.nrrd"
  "$1" segment "$scratch/ball.nrrd" --mask nonzero -o "$scratch/segmented/ball"
  [[ -s $scratch/segmented/ball_dseg.nii.gz ]] || fail "mixel wrote no labels"
  # Through a link, mixel-fast must still find its libraries and the reader.
  ln -s "$(realpath "$1-fast")" "$scratch/fast"
  "$scratch/fast" -o "$scratch/segmented/fast" "$scratch/ball.nrrd"
  [[ -s $scratch/segmented/fast_pve_2.nii.gz ]] || fail "mixel-fast wrote no fractions"
}
