#include "outputs.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "command_line.hpp"
#include "maps.hpp"
#include "mixel/io/read.hpp"
#include "support/path_text.hpp"

namespace mixel::fast {
namespace {

using Path = std::filesystem::path;

struct Format {
  std::string_view name;
  const char* suffix;
  /// As OutputOptions::nifti2. Unset, a NIfTI-2 input keeps the version that its geometry needs.
  std::optional<bool> nifti2;
};

Format format_from_environment() {
  constexpr std::array<Format, 8> formats{{{"NIFTI_GZ", ".nii.gz", {}},
                                           {"NIFTI", ".nii", {}},
                                           {"NIFTI_PAIR", ".hdr", {}},
                                           {"NIFTI_PAIR_GZ", ".hdr.gz", {}},
                                           {"NIFTI2_GZ", ".nii.gz", true},
                                           {"NIFTI2", ".nii", true},
                                           {"NIFTI2_PAIR", ".hdr", true},
                                           {"NIFTI2_PAIR_GZ", ".hdr.gz", true}}};
  const char* name = std::getenv("FSLOUTPUTTYPE");
  if (name == nullptr || *name == 0) return formats.front();
  std::string names;
  for (const Format& format : formats) {
    if (format.name == name) return format;
    (names += names.empty() ? "" : ", ") += format.name;
  }
  throw InputError("FSLOUTPUTTYPE is '" + std::string(name) + "'. Set it to one of " + names + '.');
}

Path base_name(const cli::Arguments& arguments, const Inputs& inputs) {
  const Path& image = inputs.images.front();
  // A DICOM folder may end in a slash, and the outputs do not belong inside it.
  const Path base = arguments.has("out")   ? support::path_of(last_text(arguments, "out"))
                    : image.has_filename() ? image
                                           : image.parent_path();
  return io::strip_volume_suffix(base).value_or(base);
}

void write_map(io::OutputSet& files, const Path& file, const VoxelMap& map, const io::Geometry& geometry) {
  files.write_volume(file, map, geometry);
}

void write_map(io::OutputSet& files, const Path& file, const std::vector<std::uint8_t>& map,
               const io::Geometry& geometry) {
  files.write_volume(file, ImageView(map.data(), geometry.grid()), geometry);
}

std::vector<Output> list_outputs(const cli::Arguments& arguments, const Inputs& inputs, int classes) {
  const Path base = base_name(arguments, inputs);
  const char* suffix = format_from_environment().suffix;
  std::vector<Output> outputs;
  const auto add = [&](const std::string& name, auto map_of) {
    outputs.push_back(
        {Path(base) += name + suffix,
         [map_of](io::OutputSet& files, const Path& file, const io::Subject& subject, const Result& result) {
           write_map(files, file, map_of(subject, result), subject.geometry());
         }});
  };
  const auto labels = [](const auto&, const Result& result) -> const auto& { return result.labels; };
  const bool fractions = !arguments.has("nopve");
  for (int k = 0; k < classes; ++k) {
    const std::string number = std::to_string(k);
    if (fractions)
      add("_pve_" + number, [k](const auto&, const Result& result) { return result.fractions[k]; });
    if (arguments.has("posteriors")) {
      add("_prob_" + number, [k](const auto&, const Result& result) { return result.posteriors[k]; });
    }
    if (arguments.has("segments")) {
      add("_seg_" + number, [k](const auto&, const Result& result) { return binary_map(result, k); });
    }
  }
  for (std::size_t c = 0; c < inputs.images.size(); ++c) {
    const std::string number = inputs.images.size() > 1 ? '_' + std::to_string(c + 1) : "";
    if (arguments.has("bias")) {
      add("_bias" + number, [c](const auto&, const Result& result) { return result.bias[c]; });
    }
    if (arguments.has("restore")) {
      add("_restore" + number, [c](const io::Subject& subject, const Result& result) {
        return restored(subject.channels[c], result.bias[c]);
      });
    }
  }
  add("_mixeltype", [](const auto&, const Result& result) { return mixel_types(result); });
  if (fractions) add("_pveseg", labels);
  add("_seg", labels);
  return outputs;
}

/// An earlier result may be replaced, but not an image that the new one is made from.
void refuse_to_replace(const Path& input, const Path& output) {
  const auto names_it = [&](const Path& file) {
    std::error_code absent;
    return std::filesystem::equivalent(input, file, absent);
  };
  const std::string stem = support::text_of(io::strip_volume_suffix(output).value_or(output));
  const std::string suffix = support::text_of(output).substr(stem.size());
  if (names_it(output) ||
      (suffix.starts_with(".hdr") && names_it(support::path_of(stem + ".img" + suffix.substr(4))))) {
    throw InputError("'" + support::text_of(input) +
                     "' is both an input and an output. Choose another name with -o.");
  }
}

std::vector<Path> files_of(const std::vector<Output>& outputs, const Inputs& inputs) {
  std::vector<Path> files;
  for (const Output& output : outputs) {
    for (const Path& image : inputs.images) refuse_to_replace(image, output.file);
    for (const Path& prior : inputs.priors) refuse_to_replace(prior, output.file);
    files.push_back(output.file);
  }
  return files;
}

}  // namespace

Writer::Writer(const cli::Arguments& arguments, const Inputs& inputs, int classes, unsigned threads,
               const CancelToken& cancel)
    : outputs_(list_outputs(arguments, inputs, classes)),
      files_(files_of(outputs_, inputs), {.overwrite = true,
                                          .nifti2 = format_from_environment().nifti2,
                                          .threads = threads,
                                          .cancel = cancel}) {}

void Writer::write(const io::Subject& subject, const Result& result) {
  for (const Output& output : outputs_) output.write(files_, output.file, subject, result);
  files_.commit();
}

}  // namespace mixel::fast
