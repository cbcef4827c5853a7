// write_labels OUTPUT [IMAGE.nii ...]
// Runs the whole pipeline through the shared library, and writes its tissue labels and then its structures, a
// byte a voxel. Without images, it takes a made-up head in T1 and FLAIR, with a lesion and some motion.
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>

#include "made_up/scan.hpp"
#include "mixel/engine.hpp"

namespace mixel::testing {
namespace {

/// Only uncompressed NIfTI-1 with an sform, in bytes or floats: mixel::io is not built for Windows.
MadeUpScan read_nifti(const char* name) {
  std::ostringstream stream;
  stream << std::ifstream(name, std::ios::binary).rdbuf();
  const std::string file = stream.str();
  const auto at = [&]<class T>(std::size_t offset, T value) {
    std::memcpy(&value, &file.at(offset + sizeof value - 1) - (sizeof value - 1), sizeof value);
    return value;
  };
  const auto size = at(42, std::array<std::uint16_t, 3>{});
  image::Affine to_world = image::Affine::Identity();
  for (int i = 0; i < 12; ++i) to_world(i / 4, i % 4) = at(280 + 4 * i, 0.0F);
  MadeUpScan scan{image::grid_of({size[0], size[1], size[2]}, to_world)};
  const auto start = static_cast<std::size_t>(at(108, 0.0F));
  const bool in_bytes = at(72, std::int16_t{}) == 8;
  for (std::size_t i = 0; i < scan.grid.voxels(); ++i) {
    scan.image.push_back(in_bytes ? float(at(start + i, std::uint8_t{})) : at(start + 4 * i, 0.0F));
  }
  return scan;
}

std::vector<MadeUpScan> made_up_head() {
  ScanOptions options{.whole_head = true, .lesions = {{{26, -14, 30}, 8}}};
  std::vector<MadeUpScan> scans{make_scan(options)};
  options.contrast = Contrast::flair;
  options.pose = shifted(2, -1, 1) * turned(2, {1, 1, 0}) * options.pose;
  options.seed = 2;
  scans.push_back(make_scan(options));
  // As a scanner's are. It also hides the last bits, in which the systems' sines and logarithms differ.
  for (MadeUpScan& scan : scans) {
    for (float& value : scan.image) value = std::ceil(value);
  }
  return scans;
}

bool write_labels(const std::vector<MadeUpScan>& scans, const char* output) {
  Input input;
  for (const MadeUpScan& scan : scans) input.channels.push_back(scan.view());
  const Result result = Engine().analyse(input);
  for (const TissueClass& tissue : result.classes)
    std::cout << tissue.name << ' ' << tissue.volume_ml << " ml\n";
  std::ofstream file(output, std::ios::binary);
  for (const auto* labels : {&result.labels, &result.anatomy.value().labels}) {
    file.write(reinterpret_cast<const char*>(labels->data()), std::ssize(*labels));
  }
  return file.flush().good();
}

}  // namespace
}  // namespace mixel::testing

int main(int argc, char** argv) try {
  using namespace mixel::testing;
  if (argc < 2) throw std::runtime_error("write_labels OUTPUT [IMAGE.nii ...]");
  std::vector<MadeUpScan> scans;
  for (int i = 2; i < argc; ++i) scans.push_back(read_nifti(argv[i]));
  return write_labels(scans.empty() ? made_up_head() : scans, argv[1]) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
