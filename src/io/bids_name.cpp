#include "mixel/io/bids.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "mixel/io/read.hpp"
#include "support/path_text.hpp"

namespace mixel::io {
namespace {

constexpr std::array image_suffixes{"T1w",   "T2w",   "PDw",       "FLAIR",      "T2starw",    "PDT2",
                                    "UNIT1", "angio", "inplaneT1", "inplaneT2",  "defacemask", "bold",
                                    "sbref", "dwi",   "asl",       "m0scan",     "epi",        "phasediff",
                                    "T1map", "T2map", "magnitude", "magnitude1", "magnitude2", "fieldmap"};

}  // namespace

std::string BidsName::entity(const std::string& key) const {
  const auto found =
      std::ranges::find_if(entities, [&](const std::string& any) { return any.starts_with(key + '-'); });
  return found != entities.end() ? *found : "";
}

BidsName split_bids_stem(const std::string& stem) {
  BidsName name;
  std::istringstream parts(stem);
  for (std::string part; std::getline(parts, part, '_'); name.suffix = part) {
    if (!name.suffix.empty()) name.entities.push_back(name.suffix);
  }
  return name;
}

std::optional<BidsName> parse_bids_name(const std::filesystem::path& file) {
  const auto stem = strip_volume_suffix(file.filename());
  if (!stem || !support::text_of(*stem).starts_with("sub-")) return std::nullopt;
  BidsName name = split_bids_stem(support::text_of(*stem));
  if (std::ranges::count(image_suffixes, name.suffix) == 0) return std::nullopt;
  return name;
}

std::optional<std::filesystem::path> data_set_of(const std::filesystem::path& file) {
  const auto name = parse_bids_name(file);
  if (!name || file.parent_path().filename() != "anat") return std::nullopt;
  std::filesystem::path folder = file.parent_path().parent_path();
  if (support::text_of(folder.filename()).starts_with("ses-")) folder = folder.parent_path();
  return support::text_of(folder.filename()) == name->entity("sub") ? std::optional(folder.parent_path())
                                                                    : std::nullopt;
}

}  // namespace mixel::io
