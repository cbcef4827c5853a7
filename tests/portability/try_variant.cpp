// try_variant VARIANT X Y Z [full] [streamed]
// Segments a phantom of that size for one round with one kernel variant, such as "lanes 1, rows 8, tile", and
// fails unless the labels are the reference's.
//   full      two channels, priors, 26 neighbours and posteriors
//   streamed  also fail unless the volume went through in slabs, which a device with little memory forces

#include <algorithm>
#include <cmath>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "pipeline/engine_impl.hpp"
#include "support/phantom.hpp"

namespace {

using namespace mixel;

compute::KernelVariant variant_named(const std::string& name, const DeviceInfo& device) {
  for (const compute::KernelVariant& variant : compute::possible_variants(device)) {
    if (compute::variant_name(variant) == name) return variant;
  }
  throw std::runtime_error(device.name + " has no variant '" + name + "'.");
}

void try_variant(const std::vector<std::string>& words) {
  if (words.size() < 4) throw std::runtime_error("Usage: try_variant VARIANT X Y Z [full] [streamed]");
  const auto asked = [&](const char* word) { return std::ranges::find(words, word) != words.end(); };
  const testing::Phantom t1 =
      testing::make_phantom({.size = {std::stoul(words[1]), std::stoul(words[2]), std::stoul(words[3])}});
  const testing::Phantom t2 =
      testing::make_phantom({.size = t1.grid.size, .seed = 2, .means = {120, 70, 40}});
  Input input(t1.view());
  Options options{.iterations = 1, .tolerance = 0};
  if (asked("full")) {
    input.channels.push_back(t2.view());
    for (const std::vector<float>& fractions : t1.fractions)
      input.priors.emplace_back(fractions.data(), t1.grid);
    options.neighbours = 26;
    options.keep_posteriors = true;
  }

  // A simulator sees a race between two groups only if they are in one launch.
  auto session = std::make_unique<device::Session>(EngineOptions{.chunk_ms = 0});
  const compute::KernelVariant variant = variant_named(words[0], session->info());
  const Result result = Engine::Impl(std::move(session), {}, variant).segment(input, options, {});
  const Result reference = Engine({.device = "reference"}).segment(input, options);
  if (result.labels != reference.labels) throw std::runtime_error("The labels are not the reference's.");
  if (asked("streamed") && result.profile.slabs < 2) throw std::runtime_error("The volume was not streamed.");
  std::cout << result.device.name << ", " << words[0] << ", " << result.profile.slabs << " slab(s) in "
            << std::lround(result.profile.device_memory_mb * (1 << 20)) << " bytes: as the reference\n";
}

}  // namespace

int main(int argc, char** argv) {
  try {
    try_variant({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
