#include "study/ledger.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "mixel/version.hpp"
#include "study/folder_walk.hpp"
#include "study/text.hpp"
#include "support/json_file.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"

namespace mixel::study {
namespace {

constexpr int record_format = 1;

Path work_root(const Path& output) { return output / ledger_folder / "work"; }
Path records_root(const Path& output) { return output / ledger_folder / "scans"; }

void check_written(const Path& path, const std::error_code& error) {
  if (!error) return;
  throw OutputError("cannot_write", "Cannot write " + in_quotes(path) + ": " + error.message() +
                                        ". Choose a folder that you can write to and that has room.");
}

void make_folders(const Path& folder) {
  std::error_code error;
  create_directories(folder, error);
  check_written(folder, error);
}

template <class Value>
void get_if_there(const nlohmann::json& json, const char* key, std::optional<Value>& value) {
  if (json.contains(key)) value = json.at(key).get<Value>();
}

std::optional<Verdict> verdict_in(const nlohmann::json& json) {
  for (const Verdict verdict : {Verdict::pass, Verdict::check, Verdict::fail}) {
    if (json.value("verdict", "") == verdict_name(verdict)) return verdict;
  }
  return std::nullopt;
}

template <class Part>
std::vector<Part> parse_changes(const nlohmann::json& rows) {
  std::vector<Part> parts;
  for (const nlohmann::json& row : rows) {
    const auto figure = [&](std::size_t k) { return row.at(k).is_null() ? NAN : row.at(k).get<double>(); };
    parts.push_back({row.at(0), figure(1), figure(2), figure(3)});
  }
  return parts;
}

template <class Part>
nlohmann::json changes_json(const std::vector<Part>& parts, double Part::*size) {
  nlohmann::json rows = nlohmann::json::array();
  for (const Part& part : parts)
    rows.push_back({part.name, part.*size, part.change_percent, part.uncertainty_percent});
  return rows;
}

io::CohortScan::Joint parse_joint(const nlohmann::json& json) {
  io::CohortScan::Joint joint{json.at("first"), json.at("report"), verdict_in(json).value_or(Verdict::check)};
  json.at("reasons").get_to(joint.reasons);
  json.at("changed_lesions").get_to(joint.changed_lesions);
  joint.volumes = parse_changes<VolumeChange>(json.at("volumes"));
  if (json.contains("thickness")) joint.thickness = parse_changes<ThicknessChange>(json.at("thickness"));
  return joint;
}

nlohmann::json joint_json(const io::CohortScan::Joint& joint) {
  return {{"first", joint.first},
          {"report", joint.report},
          {"verdict", verdict_name(joint.verdict)},
          {"reasons", joint.reasons},
          {"volumes", changes_json(joint.volumes, &VolumeChange::volume_ml)},
          {"thickness", changes_json(joint.thickness, &ThicknessChange::thickness_mm)},
          {"changed_lesions", joint.changed_lesions}};
}

/// The keys that a record has only if the scan's result did.
void parse_analysis(const nlohmann::json& json, io::CohortScan& outcome) {
  outcome.verdict = verdict_in(json);
  if (json.contains("joint")) outcome.joint = parse_joint(json.at("joint"));
  outcome.reasons = json.value("reasons", outcome.reasons);
  outcome.structures_ml = json.value("structures_ml", outcome.structures_ml);
  get_if_there(json, "icv_ml", outcome.intracranial_ml);
  get_if_there(json, "lesions_ml", outcome.lesions_ml);
  get_if_there(json, "lesion_count", outcome.lesion_count);
}

void add_analysis(nlohmann::json& json, const io::CohortScan& outcome) {
  if (outcome.verdict) json["verdict"] = verdict_name(*outcome.verdict);
  if (!outcome.reasons.empty()) json["reasons"] = outcome.reasons;
  if (!outcome.structures_ml.empty()) json["structures_ml"] = outcome.structures_ml;
  if (outcome.intracranial_ml) json["icv_ml"] = *outcome.intracranial_ml;
  if (outcome.joint) json["joint"] = joint_json(*outcome.joint);
  if (outcome.lesions_ml) json["lesions_ml"] = *outcome.lesions_ml;
  if (outcome.lesion_count) json["lesion_count"] = *outcome.lesion_count;
}

Record parse_record(const nlohmann::json& json) {
  Record record;
  json.at("stamp").get_to(record.stamp);
  json.at("files").get_to(record.files);
  // These files get deleted, so a damaged record must not lead out of the scan's own.
  std::erase_if(record.files,
                [](const auto& file) { return support::path_of(file.first).has_parent_path(); });
  io::CohortScan& outcome = record.outcome;
  using enum io::CohortScan::Status;
  outcome.status = json.at("status") == "done" ? done : json.at("status") == "failed" ? failed : pending;
  json.at("volumes_ml").get_to(outcome.volumes_ml);
  json.at("contrast_to_noise").get_to(outcome.contrast_to_noise);
  json.at("warnings").get_to(outcome.warnings);
  json.at("error").get_to(outcome.error);
  record.is_of_first_release = !json.contains("version");
  outcome.version = json.value("version", "0.1.0");
  record.absent = json.value("absent", record.absent);
  get_if_there(json, "change", record.change);
  parse_analysis(json, outcome);
  return record;
}

}  // namespace

WorkFolder::WorkFolder(const Path& output, const std::string& owner) {
  std::random_device random;
  path_ = work_root(output) / (digest(owner) + '.' + std::to_string(random()) + std::to_string(random()));
  make_folders(path_);
}

WorkFolder::~WorkFolder() {
  std::error_code left_to_the_next_run;
  remove_all(path_, left_to_the_next_run);
}

void WorkFolder::deliver(const Path& file, const Path& target) const {
  make_folders(target.parent_path());
  std::error_code error;
  rename(path_ / file, target, error);
  check_written(target, error);
}

void WorkFolder::deliver_text(const std::string& text, const Path& target) const {
  std::ofstream file(path_ / "text", std::ios::binary);
  file << text;
  file.close();
  if (!file) check_written(target, {errno != 0 ? errno : EIO, std::generic_category()});
  deliver("text", target);
}

void make_durable(const Path& path) { check_written(path, support::sync_to_disk(path)); }

void Ledger::create() const {
  for (const Path& folder : {output_, records_root(output_), work_root(output_)}) make_folders(folder);
}

Path Ledger::record_path(const Scan& scan) const {
  return records_root(output_) / (digest(scan.name) + ".json");
}

Path Ledger::picture_file(const Scan& scan) const {
  return output_ / ledger_folder / "pictures" / (digest(scan.name) + ".jpg");
}

std::optional<Record> Ledger::read(const Scan& scan) const {
  const Path path = record_path(scan);
  if (!is_present(path)) return std::nullopt;
  try {
    const auto json = support::read_json_file(path, small_file_limit_mib);
    if (json.at("format").get<int>() <= record_format) return parse_record(json);
  } catch (const nlohmann::json::exception&) {
    return Record{};  // As a power cut can leave it. The scan is done again.
  } catch (const InputError&) {
    return Record{};
  }
  throw InputError("newer_format",
                   in_quotes(output_) + " was written by a newer mixel. Use that, or choose another folder.");
}

void Ledger::write(const Scan& scan, const Record& record, const WorkFolder& work) const {
  const io::CohortScan& outcome = record.outcome;
  nlohmann::json json{{"format", record_format},
                      {"version", version()},
                      {"scan", scan.name},
                      {"stamp", record.stamp},
                      {"files", record.files},
                      {"status", io::status_name(outcome.status)},
                      {"volumes_ml", outcome.volumes_ml},
                      {"contrast_to_noise", outcome.contrast_to_noise},
                      {"warnings", outcome.warnings},
                      {"error", outcome.error}};
  // JSON cannot hold such a name as text, and a viewer needs it to find the scan's files.
  if (!is_utf8(scan.name)) json["scan_bytes"] = std::vector<std::uint8_t>(scan.name.begin(), scan.name.end());
  if (!record.absent.empty()) json["absent"] = record.absent;
  if (record.change) json["change"] = *record.change;
  add_analysis(json, outcome);
  work.deliver_text(json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n',
                    record_path(scan));
}

bool Ledger::has_files(const Scan& scan, const Record& record,
                       const std::vector<std::string>& endings) const {
  const auto is_intact = [&](const std::string& ending) {
    if (record.absent.contains(ending)) return true;
    std::error_code error;
    const auto size = file_size(output_file(scan, ending), error);
    return !error && record.files.contains(ending) && record.files.at(ending) == size;
  };
  return std::ranges::all_of(endings, is_intact);
}

void Ledger::clear_leftovers_if(const std::function<bool(const Path&)>& is_stale) const {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(work_root(output_), error); !error && entry != end(entry);
       entry.increment(error)) {
    if (std::error_code ignored; is_stale(entry->path())) remove_all(entry->path(), ignored);
  }
}

void Ledger::clear_leftovers(const std::vector<Scan>& scans) const {
  std::set<std::string> owners;
  for (const Scan& scan : scans) owners.insert(digest(scan.name));
  const auto yesterday = std::filesystem::file_time_type::clock::now() - std::chrono::hours(24);
  clear_leftovers_if([&](const Path& folder) {
    std::error_code gone;
    return owners.contains(support::text_of(folder.stem())) ||
           (last_write_time(folder, gone) < yesterday && !gone);
  });
}

void Ledger::clear_all_leftovers() const {
  clear_leftovers_if([](const Path&) { return true; });
}

}  // namespace mixel::study
