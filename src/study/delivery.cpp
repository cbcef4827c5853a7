#include "study/delivery.hpp"

#include <algorithm>
#include <utility>

#include "mixel/save.hpp"
#include "study/folder_walk.hpp"
#include "study/stored_statistics.hpp"
#include "study/text.hpp"

namespace mixel::study {

Delivery::Delivery(const Scan& scan, std::vector<std::string> endings, std::string stamp,
                   const Ledger& ledger, const WorkFolder& work)
    : scan_(scan), endings_(std::move(endings)), ledger_(ledger), work_(work), record_{std::move(stamp)} {
  const auto earlier = ledger.read(scan);
  if (earlier) {
    record_.files = earlier->files;
    record_.change = earlier->change;
  }
  list_of_files_is_lost_ = earlier && earlier->stamp.empty();
}

void Delivery::note(io::CohortScan outcome) {
  record_.outcome = std::move(outcome);
  ledger_.write(scan_, record_, work_);
}

void Delivery::claim(const std::vector<Path>& inputs, bool overwrite) {
  const auto is_input = [&](const std::string& ending) {
    const Path file = ledger_.output_file(scan_, ending);
    return std::ranges::any_of(inputs, [&](const Path& input) { return is_same_file(file, input); });
  };
  if (std::ranges::any_of(endings_, is_input)) {
    throw InputError("input_is_output", "An input is one of its own outputs. Choose another output folder.");
  }
  std::erase_if(record_.files, [&](const auto& file) { return is_input(file.first); });

  const Path prefix = ledger_.output_file(scan_, "");
  std::set<std::string> touched(endings_.begin(), endings_.end());
  for (const Path& file : io::earlier_files(prefix, inputs))
    touched.insert(support::text_of(file).substr(support::text_of(prefix).size()));
  // A viewer may have put a corrected result in place of the batch's, with files that the batch's lacked.
  const bool was_corrected =
      !record_.files.empty() && read_statistics(ledger_.output_file(scan_, "_stats.json")).corrected_voxels;
  for (const std::string& ending : touched) {
    const Path file = ledger_.output_file(scan_, ending);
    if (is_folder(file)) throw InputError("bad_output_name", in_quotes(file) + " is a folder. Move it.");
    if (list_of_files_is_lost_) record_.files.try_emplace(ending);
    if (was_corrected && std::ranges::count(endings_, ending) > 0) continue;
    if (record_.files.contains(ending) || overwrite || !is_present(file)) continue;
    // Another run of the same command may just have put it there.
    if (const auto now = ledger_.read(scan_); now && now->files.contains(ending)) continue;
    throw InputError("foreign_file", in_quotes(file) + " exists, and no batch made it.");
  }
  claimed_ = std::move(touched);
}

void Delivery::withdraw_change() {
  const auto earlier = std::exchange(record_.change, {});
  if (!earlier) return;
  const Scan change{.name = earlier->first};
  // With another stamp, they are already those of a newer fit.
  if (const auto record = ledger_.read(change); record && record->stamp == earlier->second)
    Delivery(change, {}, record->stamp, ledger_, work_).deliver();
}

void Delivery::deliver() {
  std::vector<std::string> endings;
  for (const std::string& ending : endings_) {
    std::error_code reported_on_delivery;
    const Path made = work_.path() / staged(ending);
    if (status(made, reported_on_delivery).type() != std::filesystem::file_type::not_found) {
      endings.push_back(ending);
      record_.files[ending] = file_size(made, reported_on_delivery);
    } else {
      record_.absent.insert(ending);
    }
  }
  for (const std::string& ending : claimed_) record_.files.try_emplace(ending);
  note({});
  // Earlier files go first, so that old and new never stand side by side.
  for (const auto& [ending, size] : std::map(record_.files)) {
    std::error_code error;
    remove(ledger_.output_file(scan_, ending), error);
    if (!error && std::ranges::count(endings, ending) == 0) record_.files.erase(ending);
  }
  for (const std::string& ending : endings) work_.deliver(staged(ending), ledger_.output_file(scan_, ending));
  // The record must not reach the disk before the files' names do.
  make_durable(ledger_.output_file(scan_, "").parent_path());
}

}  // namespace mixel::study
