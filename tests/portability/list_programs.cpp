// Prints the programs of segmentation and registration that check-kernels compiles, one a line: the defines,
// then the files.

#include <algorithm>
#include <iostream>

#include "engine/kernels.hpp"
#include "engine/wider_model.hpp"
#include "pipeline/anatomical_model.hpp"
#include "registration/kernels.hpp"

namespace {

using namespace mixel;

void print_source(const device::ProgramSource& source) {
  for (const auto& [name, value] : source.defines) std::cout << name << '=' << value << ' ';
  for (const std::string& file : source.files) std::cout << file << ' ';
  std::cout << '\n';
}

void print_program(const engine::ModelShape& shape, const compute::KernelVariant& variant) {
  print_source(engine::program_source(shape, variant));
}

}  // namespace

int main() {
  const DeviceInfo card{.type = DeviceInfo::Type::gpu,
                        .max_group_size = 256,
                        .local_memory_bytes = 32 << 10,
                        .has_images = true};
  const compute::KernelVariant usual = compute::default_variant(card);
  print_program({model::tissue_chain(8, true), 4, 26}, usual);
  print_program({model::tissue_chain(6, true), 4, 26}, usual);
  print_program({model::tissue_chain(8), 1, 18}, usual);
  print_program({model::tissue_chain(2), 3, 6}, usual);
  print_program({testing::wider_model(), 2}, usual);
  const model::Description anatomical = pipeline::anatomical_model({});
  for (const int channels : {1, 2}) print_program({anatomical, channels}, usual);
  // Each has its own way to tell that the atlas rules a class out.
  for (const int lanes : {4, 16}) print_program({anatomical}, {.lanes = lanes, .rows = 1});
  for (const std::size_t group_size : {1, 64, 256}) print_source(registration::program_source(group_size));

  // Each vector width and way of reading, in the CPU's shape (one row) and in the GPU's.
  for (const compute::KernelVariant& variant : compute::possible_variants(card)) {
    if (variant.rows == 1 || variant.rows == std::min(usual.rows * variant.lanes, 64))
      print_program({}, variant);
  }
}
