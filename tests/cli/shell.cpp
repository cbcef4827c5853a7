#include "shell.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>
#include <sstream>

#include "mixel/io.hpp"

namespace mixel::cli {

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "status " << outcome.status << "\nstdout: " << outcome.out << "\nstderr: " << outcome.err;
}

Shell::Shell()
    : folder_(std::filesystem::temp_directory_path() /
              ("mixel-cli-" + std::to_string(std::random_device()()))) {
  std::mt19937 random(1);
  std::normal_distribution<float> noise(0, 3);
  for (int z = 0; z < 26; ++z) {
    for (int y = 0; y < 30; ++y) {
      for (int x = 0; x < 28; ++x) {
        const double radius = std::hypot(x - 14, y - 14, z - 12.5);
        truth.push_back(radius < 8.3 ? 3 : radius < 11 ? 2 : radius < 11.8 ? 1 : 0);
        t1.push_back(truth.back() == 0 ? 0 : 40.0F * truth.back() + noise(random));
      }
    }
  }
  save("truth.nii.gz", truth);
  save("t1.nii.gz", t1);
}

Shell::~Shell() { std::filesystem::remove_all(folder_); }

Outcome Shell::run(const std::string& script) const {
  std::ofstream(folder_ / "script") << "unset MIXEL_DEVICE\nPATH='" MIXEL_PROGRAM_FOLDER "':$PATH\n"
                                    << "with_faults() { LD_PRELOAD='" MIXEL_FAULT_LIBRARY
                                       "' MIXEL_FAULTS=$1 \"${@:2}\"; }\n"
                                    << script << '\n';
  const std::string command =
      "cd '" + folder_.string() + "' && bash script >stdout 2>stderr </dev/null; echo $? >status";
  EXPECT_EQ(std::system(command.c_str()), 0);
  return {std::stoi(text("status")), text("stdout"), text("stderr")};
}

void Shell::save(const std::string& name, const ImageView& image) const {
  io::OutputSet files({folder_ / name});
  files.write_volume(folder_ / name, image, io::Geometry(image.grid));
  files.commit();
}

void Shell::save_text(const std::string& name, const std::string& bytes) const {
  create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name, std::ios::binary) << bytes;
}

std::vector<float> Shell::load(const std::string& name) const {
  const io::Volume volume = io::read_volume(folder_ / name);
  return volume.view().visit(
      [&](const auto* voxels) { return std::vector<float>(voxels, voxels + volume.view().grid.voxels()); });
}

std::string Shell::text(const std::string& name) const {
  return (std::ostringstream() << std::ifstream(folder_ / name, std::ios::binary).rdbuf()).str();
}

nlohmann::json Shell::json(const std::string& name) const { return nlohmann::json::parse(text(name)); }

std::vector<std::string> Shell::files_in(const std::string& name) const {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder_ / name, absent)) {
    names.push_back(entry.path().filename().string());
  }
  return names;
}

}  // namespace mixel::cli
