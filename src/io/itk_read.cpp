#include "io/itk_read.hpp"

#include "io/affine.hpp"
#include "io/input_stream.hpp"
#include "io/itk_client.hpp"
#include "io/text.hpp"
#include "io/voxels.hpp"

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

}  // namespace

Volume read_nrrd_or_metaimage(const std::filesystem::path& path, FileKind kind, const CancelToken& cancel) {
  try {
    ItkClient itk(cancel);
    const auto info =
        itk.open(kind == FileKind::nrrd ? protocol::Task::open_nrrd : protocol::Task::open_metaimage, path);
    if (info.components != 1) {
      throw InputError(text("it has ", info.components,
                            " values a voxel (RGB, complex or several volumes). Give one grey-level volume"));
    }
    const Geometry geometry(checked_size(info.dimensions), from_lps(info.columns));
    const std::size_t bytes = geometry.grid().voxels() * bytes_of(info.type);
    refuse_empty_claim(path, bytes);
    const auto voxels = allocate_voxels(geometry.grid().voxels(), info.type);
    itk.read_voxels(path, {voxels.get(), bytes});
    return {voxels, info.type, geometry};
  } catch (const DamagedFile& error) {
    throw InputError(text("it is damaged or incomplete (", error.what(), "). Copy or export it again"));
  }
}

}  // namespace mixel::io
