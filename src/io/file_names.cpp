#include "io/file_names.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "mixel/io/read.hpp"
#include "support/path_text.hpp"
#include "support/text.hpp"

namespace mixel::io {

std::string lower_extension(const std::filesystem::path& path) {
  return support::lower_case(support::text_of(path.extension()));
}

std::optional<VolumeName> parse_volume_name(const std::filesystem::path& path) {
  constexpr std::array<std::pair<std::string_view, FileKind>, 9> kinds{{{".nii", FileKind::nifti},
                                                                        {".hdr", FileKind::pair_header},
                                                                        {".img", FileKind::pair_image},
                                                                        {".mgh", FileKind::mgh},
                                                                        {".mgz", FileKind::mgh},
                                                                        {".nrrd", FileKind::nrrd},
                                                                        {".nhdr", FileKind::nrrd},
                                                                        {".mha", FileKind::metaimage},
                                                                        {".mhd", FileKind::metaimage}}};
  VolumeName name{.stem = path, .gzip = lower_extension(path) == ".gz"};
  if (name.gzip) name.stem.replace_extension();
  const auto found =
      std::ranges::find(kinds, lower_extension(name.stem), [](auto& kind) { return kind.first; });
  if (found == kinds.end()) return std::nullopt;
  name.kind = found->second;
  name.stem.replace_extension();
  if (name.gzip && name.needs_itk()) return std::nullopt;
  return name;
}

std::filesystem::path pair_half(const std::filesystem::path& path, FileKind wanted) {
  const auto name = parse_volume_name(path);
  if (!name || name->kind == wanted) return path;
  std::string suffix = support::text_of(path).substr(support::text_of(name->stem).size());
  const bool capitals = suffix[1] >= 'A' && suffix[1] <= 'Z';
  suffix.replace(1, 3,
                 wanted == FileKind::pair_header ? (capitals ? "HDR" : "hdr") : (capitals ? "IMG" : "img"));
  return std::filesystem::path(name->stem) += suffix;
}

std::optional<std::filesystem::path> strip_volume_suffix(const std::filesystem::path& path) {
  const auto name = parse_volume_name(path);
  return name ? std::optional(name->stem) : std::nullopt;
}

}  // namespace mixel::io
