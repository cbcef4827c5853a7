# shellcheck shell=bash
# What the bundle and the wheel share: a toolchain for glibc 2.28, and the libraries and licences that they carry.
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# Debian's libnifti2.a is made for programs, which get their own copies of stdin, stdout and stderr from the loader.
# With such copies it links as a shared library, which the Python module needs.
relink_nifti() {
  local debian=$1 toolchain=$2 name
  for name in nifti2 znz; do
    objcopy --redefine-sym={stdin=own_stdin,stdout=own_stdout,stderr=own_stderr} "$debian/lib$name.a" "$toolchain/$name.a"
  done
  "$toolchain/bin/x86_64-conda-linux-gnu-gcc" -shared -fPIC -fvisibility=hidden -o "$toolchain/lib/libnifti2.so" \
    -Wl,-Bsymbolic,--no-undefined,-soname,libnifti2.so -x c - -x none \
    -Wl,--whole-archive "$toolchain"/{nifti2,znz}.a -Wl,--no-whole-archive -L "$toolchain/lib" -lz -lm <<'END'
#include <stdio.h>
FILE *own_stdin, *own_stdout, *own_stderr;
__attribute__((constructor)) static void copy(void) { own_stdin = stdin, own_stdout = stdout, own_stderr = stderr; }
END
}

# old_glibc_toolchain FOLDER: installs it there, with toolchain.cmake for CMake.
old_glibc_toolchain() {
  local toolchain=$1 debian=/usr/lib/x86_64-linux-gnu packages
  if [[ $(uname -m) != x86_64 || ! -d $debian ]]; then
    echo "Building for glibc 2.28 takes Debian 12 on x86-64. Elsewhere, use tools/bundle --native or pip install." >&2
    return 1
  fi
  mapfile -t packages < <(packages_in conda)
  conda_environment "$toolchain" "${packages[@]}"
  [[ ! -f $toolchain/toolchain.cmake ]] || return 0
  # conda-forge lacks these, or a static form. A static library asks for no version of glibc until it is linked.
  ln -sf /usr/include/{boost,csv.h,nifti} "$toolchain/include"
  ln -sf /usr/include/CL/opencl.hpp "$toolchain/include/CL"
  ln -sf $debian/lib{boost_program_options,csv}.a "$toolchain/lib"
  relink_nifti $debian "$toolchain"
  cp tools/cmake/old_glibc.cmake "$toolchain/toolchain.cmake"
}

# copy_debian_licence FILE FOLDER: that of the package which owns the file.
copy_debian_licence() {
  local package
  # dpkg may know a file in /usr/lib as one in /lib.
  package=$(dpkg-query -S "*$(realpath "$1" | sed 's,^/usr,,')" | sed -n '1s/[:,].*//p') || {
    echo "No Debian package owns $1: add its licence to $2 yourself." >&2
    return
  }
  install -D -m 644 "/usr/share/doc/$package/copyright" "$2/$package"
}

# copy_licence_of FILE FOLDER: for a file of Debian's or of the toolchain.
copy_licence_of() {
  local file toolchain package source
  file=$(realpath "$1")
  toolchain=${file%/toolchain/*}/toolchain
  case $file in
    */toolchain/lib/libnifti2.so) copy_debian_licence /usr/include/nifti/nifti2.h "$2" ;;
    # conda-forge's packages of these lack the text.
    */toolchain/lib/libstdc++* | */toolchain/lib/libgcc_s*) copy_debian_licence "$(c++ -print-file-name=libstdc++.so.6)" "$2" ;;
    */toolchain/*)
      package=$(grep -lF "\"${file#"$toolchain/"}\"" "$toolchain"/conda-meta/*.json)
      source=$(jq -r .link.source "$package")/info/licenses
      mkdir -p "$2"
      cp -rT "$source" "$2/$(jq -r '.name + "-" + .version' "$package")"
      ;;
    *) copy_debian_licence "$file" "$2" ;;
  esac
}

# copy_built_in_licences PREFIX FOLDER: of the code that is compiled into the programs, or into ITK.
copy_built_in_licences() {
  local file
  for file in "$1"/include/{boost/version.hpp,csv.h,CL/opencl.hpp,eigen3/Eigen/Core,fmt/core.h,nlohmann/json.hpp} \
    /usr/include/{ITK-*/itkVersion.h,gdcm-*/gdcmVersion.h} /usr/lib/*/lib{charls,openjp2,stdc++}.so.?; do
    copy_licence_of "$file" "$2"
  done
  # Debian's notices refer to these.
  mkdir -p "$2/common-licenses"
  cp /usr/share/common-licenses/{Apache-2.0,GPL-3,LGPL-2.1,MPL-2.0} "$2/common-licenses"
}

# pack_file FILE DESTINATION LIBRARY_FOLDER
pack_file() {
  install -D --strip "$1" "$2"
  # An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, which a cluster's modules fill with older libraries.
  patchelf --force-rpath --set-rpath "\$ORIGIN/$(realpath -m --relative-to "${2%/*}" "$3")" "$2"
}

# pack_libraries FOLDER LICENCE_FOLDER PATTERN PROGRAM...: all that they load, but glibc and names that match.
pack_libraries() {
  local name path
  ldd "${@:4}" | sed -n 's/^\s*\(\S*\) => \(.*\) (0x.*/\1 \2/p; s/^\s*\(\S*\) => not found/\1 \1/p' | sort -u | while read -r name path; do
    [[ ! $name =~ ^(ld-linux.*|lib(c|m|dl|rt|pthread|$3)\.so.*)$ ]] || continue
    pack_file "$path" "$1/$name" "$1"
    copy_licence_of "$path" "$2"
  done
}

# pack_reader BUILD_FOLDER ROOT LICENCE_FOLDER [PATTERN]: no driver shares its process, so it can bring a C++ runtime.
pack_reader() {
  local built=$1/libexec/mixel packed=$2/libexec/mixel
  pack_file "$built/mixel-itk-reader" "$packed/mixel-itk-reader" "$packed/lib"
  cp "$built/dicom.dic" "$packed"
  pack_libraries "$packed/lib" "$3" "${4:-c}" "$built/mixel-itk-reader"
}
