#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "common/arguments.hpp"
#include "inputs.hpp"
#include "mixel/io/output.hpp"
#include "mixel/io/subject.hpp"

namespace mixel::fast {

/// One file, and how to make it from a result whose classes are in FAST's order.
struct Output {
  std::filesystem::path file;
  std::function<void(io::OutputSet&, const std::filesystem::path&, const io::Subject&, const Result&)> write;
};

/// Writes all of FAST's files that the command line asks for, or none.
class Writer {
 public:
  /// Make it before the work: it throws if FSLOUTPUTTYPE is unknown or a file cannot be written.
  Writer(const cli::Arguments& arguments, const Inputs& inputs, int classes, unsigned threads,
         const CancelToken& cancel);

  void write(const io::Subject& subject, const Result& result);

 private:
  std::vector<Output> outputs_;
  io::OutputSet files_;
};

}  // namespace mixel::fast
