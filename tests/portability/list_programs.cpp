// Prints the segmentation programs that check-kernels compiles, one a line: the defines, then the files.

#include <algorithm>
#include <iostream>

#include "engine/kernels.hpp"

namespace {

using namespace mixel;

void print_program(const engine::ModelShape& shape, const compute::KernelVariant& variant) {
  const device::ProgramSource source = engine::program_source(shape, variant);
  for (const auto& [name, value] : source.defines) std::cout << name << '=' << value << ' ';
  for (const std::string& file : source.files) std::cout << file << ' ';
  std::cout << '\n';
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
  print_program({model::tissue_chain(8), 2, 18}, usual);
  print_program({model::tissue_chain(2), 3, 6}, usual);

  // Each vector width and way of reading, in the CPU's shape (one row) and in the GPU's.
  for (const compute::KernelVariant& variant : compute::possible_variants(card)) {
    if (variant.rows == 1 || variant.rows == std::min(usual.rows * variant.lanes, 64))
      print_program({}, variant);
  }
}
