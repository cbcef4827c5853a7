#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <vector>

#include "study/ledger.hpp"
#include "study/listener.hpp"
#include "study/recipe.hpp"

namespace mixel::study {

struct WorkOptions {
  /// None: the recipe's.
  std::vector<std::string> devices;
  /// Engines on each device; 0 leaves it to the kind of device.
  unsigned queues = 0;
  /// Scans in hand at once; 0 follows from the threads.
  unsigned jobs = 0;
  Listener listener;
  CancelToken cancel;
};

struct Tally {
  std::size_t done = 0;
  std::size_t failed = 0;
  std::string devices;
  /// From when the devices were open.
  double seconds = 0;
  /// Why some scans are still pending: a DeviceError or an OutputError.
  std::exception_ptr trouble;
};

/// Each worker takes a scan from reading to writing, and holds an engine only while it solves. Visits that
/// are fitted jointly must follow each other, and go to one worker. Throws Cancelled, or as Engine does if a
/// device cannot be opened.
Tally work_through(const std::vector<Scan>& scans, Recipe recipe, const Ledger& ledger,
                   const WorkOptions& options);

}  // namespace mixel::study
