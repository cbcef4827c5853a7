#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "mixel/engine.hpp"
#include "mixel/settings.hpp"

namespace mixel::python {

/// One subject on its way from files to a result, by the calls that `mixel segment` makes.
class Analysis {
 public:
  /// Checks the settings and reads the files.
  Analysis(io::Settings settings, const CancelToken& cancel);

  void run(Engine& engine, const Control& control);
  std::vector<std::filesystem::path> save(const io::Settings& settings, const std::filesystem::path& prefix,
                                          const CancelToken& cancel) const;

  const io::Settings& settings() const { return settings_; }
  const io::Geometry& geometry() const { return subject_.geometry(); }
  ImageView first_image() const { return subject_.channels.at(0).view(); }
  const Result& result() const { return result_; }
  /// As JSON.
  const std::string& statistics() const { return statistics_; }

 private:
  io::Settings settings_;
  io::Subject subject_;
  PipelineOptions options_;
  Result result_;
  std::string statistics_;
  std::chrono::steady_clock::duration time_taken_{};
};

/// Reads the first image if it is a file.
io::Geometry first_geometry(const io::SubjectFiles& files);

}  // namespace mixel::python
