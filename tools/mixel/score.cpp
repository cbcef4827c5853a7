#include <cmath>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "common/console.hpp"
#include "common/process.hpp"
#include "mixel/io.hpp"
#include "report/json.hpp"

namespace mixel::cli {
namespace {

Usage score_usage() {
  return {
      .command = "mixel score",
      .synopsis = "LABELS TRUTH [--mask FILE] [--json]",
      .summary = "Compare two label images: Dice and volume difference per label",
      .description =
          "Both hold whole numbers on the same grid; 0 is background. The volume difference is that of "
          "LABELS less that of TRUTH, as a percentage of the latter.",
      .min_operands = 2,
      .max_operands = 2,
      .groups = {{"Options",
                  {{"mask", "FILE", "Count only the voxels where FILE is above 0.5."},
                   {"json", "", "Print JSON."}}}},
      .examples = {{"A result against known labels", "mixel score out/sub-01_dseg.nii.gz truth.nii.gz"}},
  };
}

/// Voxel counts of one label.
struct Overlap {
  double found = 0;
  double truth = 0;
  double both = 0;

  double dice() const { return 2 * both / (found + truth); }
  /// Infinite for a label that the truth lacks.
  double difference_percent() const { return 100 * (found - truth) / truth; }
};

using Overlaps = std::map<std::int32_t, Overlap>;

std::vector<std::int32_t> whole_labels(const ImageView& image, const std::string& path) {
  std::vector<std::int32_t> labels(image.grid.voxels());
  image.visit([&](const auto* voxels) {
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const double value = voxels[i];
      if (value == 0 || std::isnan(value)) continue;
      // A file with a scale factor holds its labels only nearly.
      if (!(std::abs(value) < 2e9 && std::abs(value - std::rint(value)) < 0.01)) {
        throw InputError("'" + path + "' is not a label image: it holds the value " + fixed(value, 3) +
                         ". Give whole-number labels, such as PREFIX_dseg.nii.gz.");
      }
      labels[i] = static_cast<std::int32_t>(std::rint(value));
    }
  });
  return labels;
}

Overlaps count_overlaps(const std::vector<std::int32_t>& found, const std::vector<std::int32_t>& truth) {
  Overlaps overlaps;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] != 0) {
      Overlap& overlap = overlaps[found[i]];
      overlap.found += 1;
      overlap.both += found[i] == truth[i] ? 1 : 0;
    }
    if (truth[i] != 0) overlaps[truth[i]].truth += 1;
  }
  if (overlaps.empty()) throw InputError("Neither image has a label to score. Check the files and the mask.");
  return overlaps;
}

double mean_dice(const Overlaps& overlaps) {
  double sum = 0;
  for (const auto& [label, overlap] : overlaps) sum += overlap.dice();
  return sum / overlaps.size();
}

std::string scores_json(const Overlaps& overlaps, double voxel_ml) {
  report::Json labels = report::Json::array();
  for (const auto& [label, overlap] : overlaps) {
    labels.push_back({{"label", label},
                      {"dice", overlap.dice()},
                      {"volume_ml", overlap.found * voxel_ml},
                      {"truth_volume_ml", overlap.truth * voxel_ml},
                      {"volume_difference_percent", overlap.difference_percent()}});
  }
  return report::json_text({{"format", 1}, {"labels", labels}, {"mean_dice", mean_dice(overlaps)}});
}

std::string scores_table(const Overlaps& overlaps, double voxel_ml) {
  std::vector<std::vector<std::string>> rows{{"label", "Dice", "volume ml", "truth ml", "difference %"}};
  for (const auto& [label, overlap] : overlaps) {
    rows.push_back({std::to_string(label), fixed(overlap.dice(), 4), fixed(overlap.found * voxel_ml, 2),
                    fixed(overlap.truth * voxel_ml, 2),
                    overlap.truth > 0 ? fixed(overlap.difference_percent(), 2) : "-"});
  }
  rows.push_back({"mean", fixed(mean_dice(overlaps), 4)});
  return format_table(rows, "lrrrr");
}

int run_score(const Arguments& arguments) {
  const io::ReadOptions reading{.cancel = cancel_on_signals()};
  const std::string& found_path = arguments.operands()[0];
  const std::string& truth_path = arguments.operands()[1];
  const io::Volume first = io::read_volume(found_path, reading);
  const auto read_alike = [&](const std::string& role, const std::string& path) {
    return io::conform(io::read_volume(path, reading), first.geometry(), role + " '" + path + "'");
  };
  std::vector<std::int32_t> found = whole_labels(first.view(), found_path);
  std::vector<std::int32_t> truth = whole_labels(read_alike("the truth", truth_path).view(), truth_path);
  if (arguments.has("mask")) {
    read_alike("the mask", arguments.text("mask")).view().visit([&](const auto* mask) {
      for (std::size_t i = 0; i < found.size(); ++i) {
        if (!(mask[i] > 0.5)) found[i] = truth[i] = 0;
      }
    });
  }
  const Overlaps overlaps = count_overlaps(found, truth);
  reading.cancel.throw_if_cancelled();
  std::cout << (arguments.has("json") ? scores_json : scores_table)(overlaps,
                                                                    first.geometry().grid().voxel_ml());
  return exit_done;
}

}  // namespace

Command score_command() { return {score_usage(), run_score}; }

}  // namespace mixel::cli
