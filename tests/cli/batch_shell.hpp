#pragma once

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

#include "shell.hpp"

namespace mixel::cli {

class Batch : public Shell {
 protected:
  /// Adds the bash functions `scans FILE...`, which copies t1.nii.gz, and `batch`, which uses the reference
  /// and no atlas.
  Outcome run(const std::string& script) const {
    return Shell::run(R"sh(
      scans() { for file; do mkdir -p "$(dirname -- "$file")"; cp -p -- t1.nii.gz "$file"; done; }
      batch() { mixel batch "$@" --atlas none --device reference --iterations 8 --tolerance 0.1; }
    )sh" + script);
  }

  /// Of a table in that folder.
  std::vector<std::string> column(const std::string& heading, const std::string& folder = "out",
                                  const std::string& name = "volumes") const {
    std::vector<std::vector<std::string>> rows;
    std::istringstream table(text(folder + '/' + name + ".tsv"));
    for (std::string line; std::getline(table, line);) {
      std::istringstream cells(line);
      rows.emplace_back();
      for (std::string cell; std::getline(cells, cell, '\t');) rows.back().push_back(cell);
    }
    const auto index = std::ranges::find(rows.at(0), heading) - rows[0].begin();
    std::vector<std::string> values;
    for (std::size_t i = 1; i < rows.size(); ++i) {
      EXPECT_EQ(rows[i].size(), rows[0].size());
      values.push_back(rows[i].at(index));
    }
    return values;
  }

  /// Their unpacked content, but for the files that hold timings or the sizes of files.
  Outcome compare_folders(const std::string& a, const std::string& b) const {
    return run("set -e; rm -rf left right; cp -r " + a + " left; cp -r " + b + " right\n" +
               "find left right -name '*.gz' -exec gunzip {} +\n"
               "diff -r -x '*_stats.json' -x '*_report.html' -x scans left right");
  }
};

MATCHER_P(SucceedsWith, words, "") { return arg.status == 0 && arg.err.find(words) != std::string::npos; }

}  // namespace mixel::cli
