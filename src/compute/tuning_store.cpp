#include "compute/tuning_store.hpp"

#include <functional>
#include <iomanip>
#include <sstream>
#include <utility>

#include "mixel/error.hpp"
#include "support/replace_file.hpp"
#include "support/text_file.hpp"

namespace mixel::compute {
namespace {

void write_members(std::ostream& text, const KernelVariant& variant) {
  text << R"("lanes": )" << variant.lanes << R"(, "rows": )" << variant.rows << R"(, "neighbour_reads": )"
       << std::quoted(reads_name(variant.neighbour_reads));
}

void write_members(std::ostream& text, const ConvolutionVariant& variant) {
  text << R"("lanes": )" << variant.lanes << R"(, "run": )" << variant.run << R"(, "group_size": )"
       << variant.group_size;
}

template <class Variant>
std::string text_for(const DeviceInfo& device, const Variant& variant) {
  std::ostringstream text;
  text << R"({"format": 1, "platform": )" << std::quoted(device.platform) << R"(, "device": )"
       << std::quoted(device.name) << R"(, "driver": )" << std::quoted(device.driver) << ", ";
  write_members(text, variant);
  return text.str() + '}';
}

template <class Variant>
std::optional<Variant> stored_in(const std::filesystem::path& path, const DeviceInfo& device,
                                 const std::vector<Variant>& possible) try {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return std::nullopt;
  const std::string text = support::read_text_file(path, support::short_file_limit_mib);
  const std::string line = text.substr(0, text.find_first_of("\r\n"));
  // So few texts are valid that comparing with each is all the parsing and checking there is to do.
  for (const Variant& variant : possible) {
    if (line == text_for(device, variant)) return variant;
  }
  return std::nullopt;
} catch (const InputError&) {
  return std::nullopt;  // A damaged file in the cache costs only the tuning.
}

}  // namespace

TuningStore::TuningStore(const std::filesystem::path& cache_folder, DeviceInfo device)
    : device_(std::move(device)) {
  if (cache_folder.empty()) return;
  const std::string key = device_.platform + '\n' + device_.name + '\n' + device_.driver;
  const std::string name = std::to_string(std::hash<std::string>()(key));
  file_ = cache_folder / "tuning" / (name + ".json");
  convolution_file_ = cache_folder / "tuning" / (name + "-network.json");
}

std::optional<KernelVariant> TuningStore::load() const {
  return stored_in(file_, device_, possible_variants(device_));
}

std::optional<ConvolutionVariant> TuningStore::load_convolution() const {
  return stored_in(convolution_file_, device_, tunable_convolutions(device_));
}

bool TuningStore::store(const KernelVariant& variant) const {
  return !file_.empty() && support::replace_file(file_, text_for(device_, variant) + '\n');
}

bool TuningStore::store_convolution(const ConvolutionVariant& variant) const {
  return !file_.empty() && support::replace_file(convolution_file_, text_for(device_, variant) + '\n');
}

}  // namespace mixel::compute
