#include <fstream>
#include <iterator>

#include "mixel/error.hpp"
#include "mixel/io/atlas.hpp"
#include "mixel/io/read.hpp"
#include "support/path_text.hpp"

namespace mixel::io {

std::shared_ptr<const Atlas> read_atlas(const std::filesystem::path& folder) {
  const auto table = [&](const std::string& name) {
    const std::filesystem::path path = folder / (name + ".tsv");
    std::ifstream file(path, std::ios::binary);
    if (!file)
      throw InputError("bad_atlas",
                       "'" + support::text_of(path) + "' cannot be read, so the folder is no atlas.");
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  Volume latest;
  const auto map = [&](const std::string& name) {
    latest = read_volume(folder / (name + ".nii.gz"));
    return latest.view();
  };
  return make_atlas({table, map});
}

}  // namespace mixel::io
