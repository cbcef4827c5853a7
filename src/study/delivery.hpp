#pragma once

#include <set>
#include <string>
#include <vector>

#include "study/ledger.hpp"

namespace mixel::study {

/// One scan's files on their way from a work folder to the output folder, and its record. The run may be
/// killed at any moment: the record says "done" only while all the files are in place.
class Delivery {
 public:
  /// `endings` are those of all files that the result may have.
  Delivery(const Scan& scan, std::vector<std::string> endings, std::string stamp, const Ledger& ledger,
           const WorkFolder& work);

  /// Where to write the files. The work folder is laid out as the output folder is.
  Path prefix() const { return work_.path() / staged(""); }

  /// Notes the files that the result will replace or remove. Throws InputError if one of them must stay.
  void claim(const std::vector<Path>& inputs, bool overwrite);
  /// Removes the files about all visits that its earlier result was a part of, since they speak for that
  /// result.
  void withdraw_change();
  /// Makes it a part of those files.
  void join(const Delivery& change) { record_.change = {change.scan_.name, change.record_.stamp}; }
  /// Puts what was written in place of the earlier files, and leaves the record pending.
  void deliver();
  void note(io::CohortScan outcome);

 private:
  Path staged(const std::string& ending) const { return "files" / support::path_of(scan_.name + ending); }

  const Scan& scan_;
  const std::vector<std::string> endings_;
  const Ledger& ledger_;
  const WorkFolder& work_;
  Record record_;
  std::set<std::string> claimed_;
  bool list_of_files_is_lost_ = false;
};

}  // namespace mixel::study
