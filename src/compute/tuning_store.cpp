#include "compute/tuning_store.hpp"

#include <fstream>
#include <functional>
#include <iomanip>
#include <sstream>
#include <utility>

#include "support/replace_file.hpp"

namespace mixel::compute {

TuningStore::TuningStore(const std::filesystem::path& cache_folder, DeviceInfo device)
    : device_(std::move(device)) {
  const std::string key = device_.platform + '\n' + device_.name + '\n' + device_.driver;
  if (!cache_folder.empty()) {
    file_ = cache_folder / "tuning" / (std::to_string(std::hash<std::string>()(key)) + ".json");
  }
}

std::string TuningStore::text_for(const KernelVariant& variant) const {
  std::ostringstream text;
  text << R"({"format": 1, "platform": )" << std::quoted(device_.platform) << R"(, "device": )"
       << std::quoted(device_.name) << R"(, "driver": )" << std::quoted(device_.driver) << R"(, "lanes": )"
       << variant.lanes << R"(, "rows": )" << variant.rows << R"(, "neighbour_reads": )"
       << std::quoted(reads_name(variant.neighbour_reads)) << '}';
  return text.str();
}

std::optional<KernelVariant> TuningStore::load() const {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file_, absent)) return std::nullopt;
  std::ifstream file(file_);
  std::string line;
  std::getline(file, line);
  // So few texts are valid that comparing with each is all the parsing and checking there is to do.
  for (const KernelVariant& variant : possible_variants(device_)) {
    if (line == text_for(variant)) return variant;
  }
  return std::nullopt;
}

bool TuningStore::store(const KernelVariant& variant) const {
  return !file_.empty() && support::replace_file(file_, text_for(variant) + '\n');
}

}  // namespace mixel::compute
