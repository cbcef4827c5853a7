#include <algorithm>

#include "io/dicom_segmentation.hpp"
#include "io/file_names.hpp"
#include "io/nifti_header.hpp"
#include "io/output_stream.hpp"
#include "io/staged_files.hpp"
#include "io/text.hpp"
#include "mixel/io/output.hpp"

namespace mixel::io {
namespace {

/// A pair's voxels come before its header, which is what other programs look for.
std::vector<std::filesystem::path> with_both_halves(const std::vector<std::filesystem::path>& files) {
  std::vector<std::filesystem::path> all;
  for (const auto& file : files) {
    if (const auto name = parse_volume_name(file); !name || !name->is_pair()) {
      all.push_back(file);
    } else if (std::ranges::count(all, file) == 0) {
      all.push_back(pair_half(file, FileKind::pair_image));
      all.push_back(pair_half(file, FileKind::pair_header));
    }
  }
  return all;
}

}  // namespace

struct OutputSet::State {
  State(const std::vector<std::filesystem::path>& paths, OutputOptions chosen)
      : options(std::move(chosen)), files(with_both_halves(paths), options.overwrite) {}

  void write(const std::filesystem::path& file, const Content& content, bool gzip) {
    files.write(file, [&](const auto& sink) {
      stream_content(content, gzip, options.threads, options.cancel, sink);
    });
  }

  void write_nifti(const std::filesystem::path& file, ScalarType type, const Geometry& geometry,
                   const decltype(Content::fetch)& fetch, std::size_t components = 1) {
    const auto name = parse_volume_name(file);
    if (!name || (name->kind != FileKind::nifti && !name->is_pair())) {
      throw OutputError("bad_output_name", text("cannot write ", in_quotes(file),
                                                ": a volume's name ends in .nii.gz, .nii or .hdr"));
    }
    const Grid& grid = geometry.grid();
    const NiftiSpace space = NiftiSpace::of(geometry);
    const bool nifti2 = options.nifti2.value_or(!space.fits_nifti1) || std::ranges::max(grid.size) > max_side;
    const std::string header = make_nifti_header(grid.size, type, space, nifti2, name->is_pair(), components);
    const std::uint64_t bytes = components * grid.voxels() * bytes_of(type);
    if (name->is_pair()) {
      write(pair_half(file, FileKind::pair_image), {{}, bytes, fetch}, name->gzip);
      write(pair_half(file, FileKind::pair_header), {header, 0, {}}, name->gzip);
    } else {
      write(file, {header, bytes, fetch}, name->gzip);
    }
  }

  OutputOptions options;
  StagedFiles files;
};

OutputSet::OutputSet(const std::vector<std::filesystem::path>& files, const OutputOptions& options)
    : state_(std::make_unique<State>(files, options)) {}
OutputSet::OutputSet(OutputSet&&) noexcept = default;
OutputSet& OutputSet::operator=(OutputSet&&) noexcept = default;
OutputSet::~OutputSet() = default;

void OutputSet::write_text(const std::filesystem::path& file, std::string_view bytes) {
  state_->write(file, {bytes, 0, {}}, false);
}

void OutputSet::write_volume(const std::filesystem::path& file, const ImageView& image,
                             const Geometry& geometry) {
  if (image.data == nullptr || image.grid.size != geometry.grid().size) {
    throw OutputError("cannot_write",
                      text("cannot write ", in_quotes(file), ": the image does not fill its geometry's ",
                           by(geometry.grid().size), " voxels"));
  }
  state_->write_nifti(file, image.type, geometry, [&](std::uint64_t offset, std::span<std::byte> scratch) {
    return Bytes(static_cast<const std::byte*>(image.data) + offset, scratch.size());
  });
}

void OutputSet::write_volume(const std::filesystem::path& file, const VoxelMap& map,
                             const Geometry& geometry) {
  if (map.size() != geometry.grid().voxels()) {
    throw OutputError("cannot_write",
                      text("cannot write ", in_quotes(file), ": the map does not fill its geometry's ",
                           by(geometry.grid().size), " voxels"));
  }
  state_->write_nifti(file, ScalarType::float32, geometry,
                      [&](std::uint64_t offset, std::span<std::byte> scratch) {
                        map.read(offset / sizeof(float), scratch.size() / sizeof(float),
                                 reinterpret_cast<float*>(scratch.data()));
                        return Bytes(scratch);
                      });
}

void OutputSet::write_displacements(const std::filesystem::path& file, const std::array<VoxelMap, 3>& ras_mm,
                                    const Geometry& geometry) {
  const std::size_t voxels = geometry.grid().voxels();
  if (std::ranges::count(ras_mm, voxels, &VoxelMap::size) != std::ssize(ras_mm)) {
    throw OutputError(text("cannot write ", in_quotes(file), ": the field does not fill its geometry's ",
                           by(geometry.grid().size), " voxels"));
  }
  const auto fetch = [&](std::uint64_t offset, std::span<std::byte> scratch) {
    auto* out = reinterpret_cast<float*>(scratch.data());
    const std::size_t end = (offset + scratch.size()) / sizeof(float);
    for (std::size_t at = offset / sizeof(float); at < end;) {
      const std::size_t axis = at / voxels;
      const std::size_t count = std::min(end, (axis + 1) * voxels) - at;
      ras_mm.at(axis).read(at % voxels, count, out);
      if (axis < 2) std::transform(out, out + count, out, std::negate());
      out += count;
      at += count;
    }
    return Bytes(scratch);
  };
  state_->write_nifti(file, ScalarType::float32, geometry, fetch, ras_mm.size());
}

void OutputSet::write_dicom_segmentation(const std::filesystem::path& file, const Result& result,
                                         const Geometry& geometry) {
  try {
    write_text(file, dicom_segmentation(result, geometry, state_->options.cancel));
  } catch (const InputError& error) {
    throw OutputError("cannot_write", text("cannot write ", in_quotes(file), ": ", error.what()));
  }
}

void OutputSet::leave_out(const std::filesystem::path& file) { state_->files.leave_out(file); }

void OutputSet::remove(const std::filesystem::path& file) { state_->files.remove(file); }

void OutputSet::commit() {
  state_->options.cancel.throw_if_cancelled();
  state_->files.commit();
}

}  // namespace mixel::io
