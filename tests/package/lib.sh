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
  "$@" | awk '{ print } $1 == "WM:" && $2 > 105 && $2 < 120 { found = 1 } END { exit !found }' ||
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

# run_mixel PROGRAM [LAUNCHER]
run_mixel() {
  write_nrrd "$scratch/ball.nrrd"
  "${@:2}" "$1" segment "$scratch/ball.nrrd" --mask nonzero --save corrected -o "$scratch/segmented/ball"
  [[ -s $scratch/segmented/ball_dseg.nii.gz ]] || fail "mixel wrote no labels"
  "${@:2}" "$1" segment "$scratch/segmented/ball_desc-preproc_T1w.nii.gz" --mask nonzero -o "$scratch/segmented/again"
  [[ -s $scratch/segmented/again_dseg.nii.gz ]] || fail "mixel wrote no labels for NIfTI"
  # Through a link, mixel-fast must still find its libraries and the reader.
  ln -s "$(realpath "$1-fast")" "$scratch/fast"
  "${@:2}" "$scratch/fast" -o "$scratch/segmented/fast" "$scratch/ball.nrrd"
  [[ -s $scratch/segmented/fast_pve_2.nii.gz ]] || fail "mixel-fast wrote no fractions"
}

# check_licences FOLDER
check_licences() {
  local name
  for name in boost clblast dcmtk eigen fmt gdcm insighttoolkit 'isa*l' jpeg nifti nlohmann stdc++; do
    [[ -n $(find "$1" -path "*$name*" -type f -size +0) ]] || fail "no licence of $name travels with it"
  done
}

# check_symbol_versions FOLDER: nothing there asks for more than Rocky 8 has. The reader brings its own C++ runtime.
check_symbol_versions() {
  local file needs most count=0
  while read -r file; do
    needs=$(objdump -p "$file" 2>/dev/null | sed -n '/^Version References/,/^$/p') || continue
    ((++count))
    for most in GLIBC_2.28 GLIBCXX_3.4.25 CXXABI_1.3.11 GCC_7.0.0; do
      [[ $most == GLIBC_* || $file != */libexec/* ]] || continue
      [[ $(grep -o "${most%_*}_.*" <<<"$needs"$'\n'"$most" | sort -V | tail -n 1) == "$most" ]] || fail "$file needs more than $most"
    done
  done < <(find "$1" -type f)
  ((count > 10)) || fail "$1 has only $count programs and libraries"
}

# make_old_system FOLDER [PACKAGE...]: glibc 2.28, as built for Rocky 8's kin, with PoCL and those packages from conda-forge.
make_old_system() {
  install_packages ci
  old_system=$PWD/$1
  conda_environment "$old_system" sysroot_linux-64=2.28 binutils ocl-icd=2 pocl-cpu=7 "${@:2}"
  [[ $(on_old_system /lib64/libc.so.6) == *"version 2.28."* ]] || fail "the old system has another glibc"
}

# on_old_system [BWRAP_OPTION...] COMMAND...: it sees nothing of this machine but $scratch, and its home cannot be written.
on_old_system() {
  local root=$old_system/x86_64-conda-linux-gnu/sysroot
  mkdir -p "$scratch/old-tmp"
  # A mount hides the earlier ones below it, and the checkout may lie in /tmp.
  bwrap --bind "$scratch/old-tmp" /tmp --dir /home/user --ro-bind "$root/lib64" /lib64 --ro-bind "$root/usr" /usr \
    --ro-bind "$old_system"{,} --ro-bind "$old_system/etc" /etc --ro-bind /sys /sys --ro-bind /proc /proc --dev /dev \
    --bind "$scratch"{,} --remount-ro / --chdir "$scratch" --clearenv \
    --setenv HOME /home/user --setenv PATH "$old_system/bin" --setenv LD_LIBRARY_PATH "$old_system/lib" "$@"
}
