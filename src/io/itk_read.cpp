#include "io/itk_read.hpp"

#include "io/input_stream.hpp"
#include "io/itk_client.hpp"
#include "io/lps.hpp"
#include "io/nifti_space.hpp"
#include "io/text.hpp"
#include "io/voxels.hpp"
#include "support/path_text.hpp"

namespace mixel::io {
namespace {

/// ITK clears all the memory that a header calls for before it reads, so a vast claim is checked first.
void refuse_empty_claim(const std::filesystem::path& path, std::uint64_t bytes) {
  constexpr std::uint64_t harmless = 256 << 20;
  const std::string suffix = lower_extension(path);
  const bool holds_voxels = suffix == ".nrrd" || suffix == ".mha";
  if (holds_voxels && bytes > harmless && bytes > file_size(path) * best_deflate_ratio) {
    throw DamagedFile(text("its header calls for ", bytes, " bytes, and it holds ", file_size(path)));
  }
}

/// ITK reads the first line whole before it looks at it, which takes minutes for a large file of zeros.
void require_nrrd_magic(const std::filesystem::path& path) {
  constexpr std::string_view magic = "NRRD";
  std::string start(magic.size(), '\0');
  open_input(path).read(start.data(), std::ssize(start));
  if (start != magic) throw DamagedFile("it does not begin with an NRRD header");
}

/// ITK stops inflating at the last voxel, short of the checksum that would show damage.
void verify_nrrd_gzip(const std::filesystem::path& path, const CancelToken& cancel) {
  std::ifstream header = open_input(path);
  bool gzip = false;
  std::filesystem::path detached;
  for (std::string line; std::getline(header, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.empty()) break;
    gzip = gzip || line.starts_with("encoding: gz");
    if (line.starts_with("data file: ") || line.starts_with("datafile: ")) {
      detached = path.parent_path() / support::path_of(line.substr(line.find(": ") + 2));
    }
  }
  if (gzip && detached.empty()) InputStream(path, true, cancel, header.tellg()).finish();
  // The field may also hold a pattern or announce a list.
  if (gzip && is_regular_file(detached)) InputStream(detached, true, cancel).finish();
}

/// ITK makes up an orientation for a file that has none.
bool states_orientation(const std::filesystem::path& path, FileKind kind) {
  std::ifstream header = open_input(path);
  for (std::string line; std::getline(header, line);) {
    line.erase(0, line.find_first_not_of(" \t\r"));
    if (kind == FileKind::nrrd ? line.empty() : line.starts_with("ElementDataFile")) break;
    for (const char* field :
         {"space directions:", "spacedirections:", "TransformMatrix", "Orientation", "Rotation"}) {
      if (line.starts_with(field)) return true;
    }
  }
  return false;
}

}  // namespace

Volume read_nrrd_or_metaimage(const std::filesystem::path& path, FileKind kind, const CancelToken& cancel) {
  try {
    if (kind == FileKind::nrrd) require_nrrd_magic(path);
    ItkClient itk(cancel);
    const auto info =
        itk.open(kind == FileKind::nrrd ? protocol::Task::open_nrrd : protocol::Task::open_metaimage, path);
    if (info.components != 1) {
      throw InputError("unsupported_voxels",
                       text("it has ", info.components,
                            " values a voxel (RGB, complex or several volumes). Give one grey-level volume"));
    }
    const Geometry geometry(checked_size(info.dimensions), from_lps(info.columns));
    const std::size_t bytes = geometry.grid().voxels() * bytes_of(info.type);
    refuse_empty_claim(path, bytes);
    const auto voxels = allocate_voxels(geometry.grid().voxels(), info.type);
    itk.read_voxels(path, {voxels.get(), bytes});
    if (kind == FileKind::nrrd) verify_nrrd_gzip(path, cancel);
    if (states_orientation(path, kind)) return {voxels, info.type, geometry};
    NiftiSpace space = NiftiSpace::of(geometry);
    space.assumed = true;
    std::vector<std::string> warnings;
    const Geometry unoriented = space.geometry(geometry.grid().size, warnings);
    return {voxels, info.type, unoriented, warnings};
  } catch (const DamagedFile& error) {
    throw InputError("damaged_file",
                     text("it is damaged or incomplete (", error.what(), "). Copy or export it again"));
  }
}

}  // namespace mixel::io
