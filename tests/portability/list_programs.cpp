// list_programs [--all]
// Prints every program of the pipeline for check-kernels, one a line: who may build it, the defines, and the
// files. With --all, every variant that `mixel tune` may try on a card is among them.
//   cards     any old card
//   vendors   a card, but not under Mesa's Clover
//   clover    a card under Clover, where a failed build can end the process
//   cpus      no card

#include <algorithm>
#include <iostream>
#include <string_view>

#include "engine/kernels.hpp"
#include "engine/wider_model.hpp"
#include "network/kernels.hpp"
#include "ops/kernels.hpp"
#include "registration/kernels.hpp"
#include "stages/fit/anatomical_model.hpp"
#include "stages/kernels.hpp"

namespace {

using namespace mixel;
using compute::KernelVariant;

const DeviceInfo card{
    .type = DeviceInfo::Type::gpu, .max_group_size = 256, .local_memory_bytes = 32 << 10, .has_images = true};

void print_source(const char* builders, const device::ProgramSource& source) {
  std::cout << builders << ' ';
  for (const auto& [name, value] : source.defines) std::cout << name << '=' << value << ' ';
  for (const std::string& file : source.files) std::cout << file << ' ';
  std::cout << '\n';
}

void print_program(const char* builders, const engine::ModelShape& shape, const KernelVariant& variant) {
  print_source(builders, engine::program_source(shape, variant));
}

std::vector<KernelVariant> clover_variants() {
  DeviceInfo on_clover = card;
  on_clover.platform = "Clover";
  on_clover.has_images = false;
  return compute::tunable_variants(on_clover);
}

void print_models(bool all) {
  const KernelVariant usual = compute::default_variant(card);
  const model::Description anatomical = stages::anatomical_model({});
  for (const engine::ModelShape& shape : {engine::ModelShape{},
                                          {model::tissue_chain(8, true), 4, 26},
                                          {model::tissue_chain(8), 2, 18},
                                          {model::tissue_chain(2), 3, 6},
                                          {testing::wider_model(), 2},
                                          {anatomical, 2}}) {
    print_program("cards", shape, usual);
    // A tuned variant serves every model.
    for (const KernelVariant& variant : clover_variants()) {
      if (all && variant != usual) print_program("clover", shape, variant);
    }
  }
  for (int channels = 1; all && channels <= 4; ++channels) {
    print_program("clover", {anatomical, channels, 26}, usual);
    for (int classes = 2; classes <= 8; ++classes)
      print_program("clover", {model::tissue_chain(classes), channels}, usual);
  }
}

void print_variants(bool all) {
  const engine::ModelShape tuned{stages::anatomical_model({})};
  const std::vector<KernelVariant> on_clover = clover_variants();
  for (const KernelVariant& variant : compute::tunable_variants(card)) {
    if (!all && variant.group_size() != compute::default_variant(card).group_size()) continue;
    print_program(std::ranges::count(on_clover, variant) > 0 ? "cards" : "vendors", tuned, variant);
  }
  print_program("cpus", tuned, compute::default_variant({.type = DeviceInfo::Type::cpu}));
}

void print_networks(bool all) {
  DeviceInfo on_clover = card;
  on_clover.platform = "Clover";
  const auto safe_on_clover = compute::tunable_convolutions(on_clover);
  for (const compute::ConvolutionVariant& variant : compute::tunable_convolutions(card)) {
    const bool is_usual = variant == compute::ConvolutionVariant{} || variant == network::narrow_variant(128);
    if (all || is_usual)
      print_source(std::ranges::count(safe_on_clover, variant) > 0 ? "cards" : "vendors",
                   network::program_source(variant));
  }
  print_source("cpus", network::program_source({.lanes = 16, .run = 10, .group_size = 1}));
}

void print_shared_programs() {
  for (const compute::Program* program :
       {&ops::program(), &registration::program(), &stages::anatomy_program(), &stages::verdict_program(),
        &stages::standard_space_program(), &stages::cortex_program(), &stages::visits_program(),
        &registration::group_program()}) {
    print_source("cpus", program->source(1));
    for (const std::size_t group_size : {64, 256}) print_source("cards", program->source(group_size));
  }
}

}  // namespace

int main(int argc, char** argv) {
  const bool all = argc > 1 && std::string_view(argv[1]) == "--all";
  print_models(all);
  print_variants(all);
  print_networks(all);
  print_shared_programs();
}
