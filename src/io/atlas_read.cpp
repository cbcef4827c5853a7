#include "mixel/error.hpp"
#include "mixel/io/atlas.hpp"
#include "mixel/io/read.hpp"
#include "support/text_file.hpp"

namespace mixel::io {

std::shared_ptr<const Atlas> read_atlas(const std::filesystem::path& folder) {
  const auto table = [&](const std::string& name) {
    try {
      return support::read_text_file(folder / (name + ".tsv"), support::short_file_limit_mib);
    } catch (const InputError& error) {
      throw InputError("bad_atlas", std::string("The folder is no atlas: ") + error.what());
    }
  };
  Volume latest;
  const auto map = [&](const std::string& name) {
    latest = read_volume(folder / (name + ".nii.gz"));
    return latest.view();
  };
  return make_atlas({table, map});
}

}  // namespace mixel::io
