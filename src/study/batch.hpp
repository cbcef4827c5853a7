#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "study/workers.hpp"

// A cohort from its input to its table: all that a program needs of this layer.
namespace mixel::study {

/// Every `count`th scan, starting with scan `index`. A longitudinal batch counts participants.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

struct BatchOptions {
  /// A BIDS data set, a folder or a list.
  Path input;
  Path output;
  Recipe recipe;
  Shard shard;
  WorkOptions work;
  /// What the recipe does not tell: `with`, `include`, `participants` and `sessions`.
  Search search;
  /// Whether to write the tables and the index. A run over a part of the cohort leaves that to a merge.
  bool summarises = true;
};

struct BatchOutcome {
  /// The scans of this shard, and those of them that were not up to date.
  std::size_t scans = 0;
  std::size_t to_do = 0;
  Tally tally;
  /// Of the whole cohort, if its table and index were written. They are not while other shards have work
  /// left.
  std::optional<io::CohortSummary> summary;
  /// If the recipe is strict: the scans of this shard with Verdict::fail, in this run or an earlier one.
  std::size_t poor = 0;
};

/// Segments what is missing or out of date. Throws Cancelled, or an Error that is no one scan's.
BatchOutcome run_batch(const BatchOptions& options);

/// Segments nothing, and writes the table and the index.
io::CohortSummary merge_batch(const BatchOptions& options);

struct BatchPlan {
  /// Of this shard.
  std::vector<Scan> scans;
  /// The names of those that are not up to date.
  std::set<std::string> to_do;
  std::vector<io::PassedOver> passed_over;
};

/// What run_batch() would do. It writes nothing.
BatchPlan plan_batch(const BatchOptions& options);

}  // namespace mixel::study
