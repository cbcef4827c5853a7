#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "mixel/image.hpp"

namespace mixel::cli {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

MATCHER(Succeeds, "") { return arg.status == 0; }
MATCHER_P2(FailsWith, status, words, "") {
  return arg.status == status && arg.err.find(words) != std::string::npos;
}

/// Runs the programs as a user does, in a new folder that holds a small brain: t1.nii.gz and truth.nii.gz.
class Shell : public testing::Test {
 protected:
  Shell();
  ~Shell() override;

  /// Lines for bash, with the built programs on the PATH.
  Outcome run(const std::string& script) const;

  /// Names are relative to the folder. Volumes lie on `grid`.
  template <class Voxel>
  void save(const std::string& name, const std::vector<Voxel>& voxels) const {
    save(name, ImageView(voxels.data(), grid));
  }
  void save(const std::string& name, const ImageView& image) const;
  std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  void save_text(const std::string& name, const std::string& bytes) const;
  std::vector<float> load(const std::string& name) const;
  std::string text(const std::string& name) const;
  nlohmann::json json(const std::string& name) const;
  /// Hidden files too; empty if there is no such folder.
  std::vector<std::string> files_in(const std::string& name) const;

  const Grid grid{{28, 30, 26}, {4, 4, 4}};
  std::vector<std::uint8_t> truth;
  std::vector<float> t1;

 private:
  std::filesystem::path folder_;
};

}  // namespace mixel::cli
