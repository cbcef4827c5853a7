// write_made_up_result SERIES FILE: a DICOM Segmentation whose labels follow from each voxel's value. Its
// tissue is value % 4, its structure is the entry value % 7 of the table below, and it is a lesion if that
// is 77. Its verdict is "fail".

#include <iostream>

#include "mixel/io.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const mixel::io::Volume volume = mixel::io::read_volume(argv[1]);
  mixel::Result result;
  result.grid = volume.geometry().grid();
  result.classes = {{"CSF"}, {"GM"}, {"WM"}};
  result.quality = {mixel::Verdict::fail, {{"noisy", "It is noisy."}, {"blurred", "It is blurred."}}};
  mixel::Anatomy& anatomy = result.anatomy.emplace();
  anatomy.structures = {{16, "Brain-Stem", {119, 159, 176}},
                        {17, "Left-Hippocampus", {220, 216, 20}},
                        {24, "CSF", {60, 60, 60}},
                        {53, "Right-Hippocampus", {220, 216, 20}},
                        {77, "WM-hypointensities", {200, 70, 255}},
                        {200, "Zo\xc3\xab's\\own " + std::string(80, 'x'), {255, 255, 255}},
                        {201, "Never-found", {}}};
  mixel::Lesions& lesions = result.lesions.emplace();
  volume.view().visit([&](const auto* voxels) {
    for (std::size_t i = 0; i < result.grid.voxels(); ++i) {
      const auto value = static_cast<std::size_t>(static_cast<double>(voxels[i]));
      result.labels.push_back(value % 4);
      anatomy.labels.push_back(value % 7 == 0 ? 0 : anatomy.structures[value % 7 - 1].code);
      lesions.mask.push_back(anatomy.labels.back() == 77 ? 1 : 0);
    }
  });
  mixel::io::OutputSet files({std::filesystem::path(argv[2])});
  files.write_dicom_segmentation(argv[2], result, volume.geometry());
  files.commit();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
