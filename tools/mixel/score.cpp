#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/process.hpp"
#include "measure/compare/overlap.hpp"
#include "mixel/io.hpp"
#include "report/json.hpp"
#include "support/path_text.hpp"

namespace mixel::cli {
namespace {

Usage score_usage() {
  return {
      .command = "mixel score",
      .synopsis = "LABELS TRUTH [--mask FILE] [--json]",
      .summary = "Compare two label images: Dice and volume difference per label",
      .description =
          "Both hold whole numbers on the same grid; 0 is background. The volume difference is that of "
          "LABELS less that of TRUTH, as a percentage of the latter. Where TRUTH has FreeSurfer's codes, it "
          "also scores eight structures, or the tissues if LABELS has just those.",
      .min_operands = 2,
      .max_operands = 2,
      .groups = {{"Options",
                  {{"mask", "FILE", "Count only the voxels where FILE is above 0.5."},
                   {"json", "", "Print JSON."}}}},
      .examples = {{"A result against known labels", "mixel score out/sub-01_dseg.nii.gz truth.nii.gz"}},
  };
}

struct Scores {
  compare::Overlaps overlaps;
  /// At most one of these is filled, where the truth has FreeSurfer's codes.
  std::vector<compare::NamedDice> structures;
  std::vector<compare::NamedDice> tissues;
};

report::Json dice_json(const std::vector<compare::NamedDice>& scores) {
  report::Json json;
  for (const auto& [name, dice] : scores) json[name] = dice;
  return json;
}

std::string dice_table(const std::string& heading, const std::vector<compare::NamedDice>& scores,
                       bool with_mean) {
  if (scores.empty()) return "";
  std::vector<std::vector<std::string>> rows{{heading, "Dice"}};
  for (const auto& [name, dice] : scores) rows.push_back({name, fixed(dice, 4)});
  if (with_mean) rows.push_back({"mean", fixed(mean_dice(scores), 4)});
  return '\n' + format_table(rows, "lr");
}

std::string scores_json(const Scores& scores, double voxel_ml) {
  const compare::Overlaps& overlaps = scores.overlaps;
  report::Json labels = report::Json::array();
  for (const auto& [label, overlap] : overlaps) {
    labels.push_back({{"label", label},
                      {"dice", overlap.dice()},
                      {"volume_ml", overlap.found * voxel_ml},
                      {"truth_volume_ml", overlap.truth * voxel_ml},
                      {"volume_difference_percent", overlap.difference_percent()}});
  }
  report::Json json{{"format", 1}, {"labels", labels}, {"mean_dice", compare::mean_dice(overlaps)}};
  if (!scores.structures.empty()) {
    json["structure_dice"] = dice_json(scores.structures);
    json["mean_structure_dice"] = mean_dice(scores.structures);
  }
  if (!scores.tissues.empty()) json["tissue_dice"] = dice_json(scores.tissues);
  return report::json_text(json);
}

std::string scores_table(const Scores& scores, double voxel_ml) {
  const compare::Overlaps& overlaps = scores.overlaps;
  std::vector<std::vector<std::string>> rows{{"label", "Dice", "volume ml", "truth ml", "difference %"}};
  for (const auto& [label, overlap] : overlaps) {
    rows.push_back({std::to_string(label), fixed(overlap.dice(), 4), fixed(overlap.found * voxel_ml, 2),
                    fixed(overlap.truth * voxel_ml, 2),
                    overlap.truth > 0 ? fixed(overlap.difference_percent(), 2) : "-"});
  }
  rows.push_back({"mean", fixed(compare::mean_dice(overlaps), 4)});
  return format_table(rows, "lrrrr") + dice_table("structure", scores.structures, true) +
         dice_table("tissue", scores.tissues, false);
}

int run_score(const Arguments& arguments) {
  const io::ReadOptions reading{.cancel = cancel_on_signals()};
  const std::string& found_path = arguments.operands()[0];
  const std::string& truth_path = arguments.operands()[1];
  const io::Volume first = io::read_volume(support::path_of(found_path), reading);
  const auto read_alike = [&](const std::string& role, const std::string& path) {
    return io::conform(io::read_volume(support::path_of(path), reading), first.geometry(),
                       role + " '" + path + "'");
  };
  compare::LabelImage found = compare::whole_labels(first.view(), found_path);
  compare::LabelImage truth = compare::whole_labels(read_alike("the truth", truth_path).view(), truth_path);
  const bool truth_has_structures = compare::is_freesurfer_coded(truth);
  const bool found_structures = compare::is_freesurfer_coded(found);
  const bool found_tissues = std::ranges::all_of(found, [](auto label) { return label >= 0 && label <= 3; });
  if (arguments.has("mask")) {
    read_alike("the mask", arguments.text("mask")).view().visit([&](const auto* mask) {
      for (std::size_t i = 0; i < found.size(); ++i) {
        if (!(mask[i] > 0.5)) found[i] = truth[i] = 0;
      }
    });
  }
  Scores scores{compare::count_overlaps(found, truth)};
  if (truth_has_structures && found_structures)
    scores.structures = compare::structure_scores(scores.overlaps);
  if (truth_has_structures && found_tissues) scores.tissues = compare::tissue_scores(found, truth);
  reading.cancel.throw_if_cancelled();
  std::cout << (arguments.has("json") ? scores_json : scores_table)(scores,
                                                                    first.geometry().grid().voxel_ml());
  return exit_done;
}

}  // namespace

Command score_command() { return {score_usage(), run_score}; }

}  // namespace mixel::cli
