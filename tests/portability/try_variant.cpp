// try_variant VARIANT X Y Z [full|anatomical|wider] [streamed]
// Segments a phantom of that size for one round with one kernel variant, such as "lanes 1, rows 8, tile", and
// fails unless the labels are the reference's. The variant "tunable" stands for each that `mixel tune` may
// try, and "own" for the one that the engine chooses.
//   full        two channels, priors, 26 neighbours and posteriors
//   anatomical  the model that goes with an atlas, under made-up priors
//   wider       two channels, and a model with two state axes
//   streamed    also fail unless the volume went through in slabs, which a device with little memory forces

#include <algorithm>
#include <cmath>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/run.hpp"
#include "engine/wider_model.hpp"
#include "made_up/phantom.hpp"
#include "ops/kernels.hpp"
#include "stages/fit/anatomical_model.hpp"
#include "support/thread_pool.hpp"

namespace {

using namespace mixel;

using Choice = std::optional<compute::KernelVariant>;

std::vector<Choice> variants_named(const std::string& name, const DeviceInfo& device) {
  if (name == "own") return {std::nullopt};
  if (name == "tunable") {
    const std::vector<compute::KernelVariant> tunable = compute::tunable_variants(device);
    return {tunable.begin(), tunable.end()};
  }
  for (const compute::KernelVariant& variant : compute::possible_variants(device)) {
    if (compute::variant_name(variant) == name) return {variant};
  }
  throw std::runtime_error(device.name + " has no variant '" + name + "'.");
}

/// The packed labels.
std::vector<std::uint8_t> segment(compute::Device& device, const Input& input,
                                  const model::Description& description, const Options& options,
                                  Profile& profile) {
  support::ThreadPool pool(1);
  // The brain is gathered on the host, because Oclgrind cannot check those kernels for uninitialised values.
  compute::Device reference(nullptr);
  Queue on_host(reference, {pool});
  std::vector<DeviceImage> channels;
  std::vector<DeviceImage> priors;
  std::ranges::transform(input.channels, std::back_inserter(channels), ops::scan_of);
  std::ranges::transform(input.priors, std::back_inserter(priors), ops::scan_of);
  engine::Brain brain = engine::gather_brain(
      on_host, model::lay_out(ops::download(on_host, engine::given_mask(on_host, channels[0], {}))), channels,
      priors, options);
  if (description.priors == model::Description::Priors::atlas) {
    brain.priors = brain.strips.packed(ScalarType::uint8, description.prior_maps());
    const auto bytes = ops::packed_values<std::uint8_t>(brain.priors);
    for (std::size_t s = 0; s < bytes.strips(); ++s) {
      for (int k = 0; k < bytes.maps(); ++k)
        std::fill_n(bytes.strip(s, k), model::strip_voxels,
                    k < description.tissues() ? 255 : (s + k) % 3 * 40);
    }
  }
  Queue queue(device, {pool});
  const Control control;
  engine::Timeline timeline(control);
  engine::Run run(queue, brain, description, options, timeline);
  run.converge(options.iterations, options.tolerance, {});
  std::vector<std::uint8_t> labels = queue.download<std::uint8_t>(run.classify().maps.labels);
  queue.describe(profile);
  return labels;
}

void try_variant(const std::vector<std::string>& words) {
  if (words.size() < 4)
    throw std::runtime_error("Usage: try_variant VARIANT X Y Z [full|anatomical|wider] [streamed]");
  const auto asked = [&](const char* word) { return std::ranges::find(words, word) != words.end(); };
  const testing::Phantom t1 =
      testing::make_phantom({.size = {std::stoul(words[1]), std::stoul(words[2]), std::stoul(words[3])}});
  const testing::Phantom t2 =
      testing::make_phantom({.size = t1.grid.size, .seed = 2, .means = {120, 70, 40}});
  Input input(t1.view());
  Options options{.iterations = 1, .tolerance = 0};
  if (asked("full") || asked("wider")) input.channels.push_back(t2.view());
  if (asked("full")) {
    for (const std::vector<float>& fractions : t1.fractions)
      input.priors.emplace_back(fractions.data(), t1.grid);
    options.neighbours = 26;
    options.keep_posteriors = true;
  }
  model::Description description = model::tissue_chain(3, asked("full"));
  if (asked("anatomical")) description = stages::anatomical_model({Contrast::t1});
  if (asked("wider")) description = testing::wider_model();

  // A simulator sees a race between two groups only if they are in one launch.
  device::Session session({.chunk_ms = 0});
  Profile profile;
  compute::Device on_host(nullptr);
  const std::vector<std::uint8_t> reference = segment(on_host, input, description, options, profile);
  for (const Choice& choice : variants_named(words[0], session.info())) {
    compute::Device device(&session, {.model = choice});
    const std::vector<std::uint8_t> labels = segment(device, input, description, options, profile);
    const std::string name = compute::variant_name(
        engine::kernels_for(device,
                            {description, static_cast<int>(input.channels.size()), options.neighbours})
            .variant);
    if (labels != reference) throw std::runtime_error(name + ": the labels are not the reference's.");
    if (asked("streamed") && profile.slabs < 2) throw std::runtime_error("The volume was not streamed.");
    std::cout << session.info().name << ", " << name << ", " << profile.slabs << " slab(s) in "
              << std::lround(profile.device_memory_mb * (1 << 20)) << " bytes: as the reference\n";
  }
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
