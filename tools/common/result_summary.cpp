#include "common/result_summary.hpp"

#include <algorithm>

#include "common/console.hpp"
#include "common/remedies.hpp"
#include "support/text.hpp"

namespace mixel::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string tissue_table(const Result& result) {
  double total_ml = 0;
  for (const TissueClass& tissue : result.classes) total_ml += tissue.volume_ml;
  Rows rows{{"class", "volume ml", "share %"}};
  for (const TissueClass& tissue : result.classes) {
    rows.push_back({tissue.name, fixed(tissue.volume_ml, 1), fixed(100 * tissue.volume_ml / total_ml, 1)});
  }
  return format_table(rows, "lrr");
}

/// Empty for an atlas with other names.
std::string structure_table(const std::vector<Structure>& structures) {
  Rows rows{{"structure", "left ml", "right ml"}};
  for (const std::string name :
       {"Lateral-Ventricle", "Thalamus", "Caudate", "Putamen", "Hippocampus", "Amygdala"}) {
    const auto left = std::ranges::find(structures, "Left-" + name, &Structure::name);
    const auto right = std::ranges::find(structures, "Right-" + name, &Structure::name);
    if (left == structures.end() || right == structures.end()) continue;
    rows.push_back({name, fixed(left->volume_ml, 2), fixed(right->volume_ml, 2)});
  }
  return rows.size() > 1 ? '\n' + format_table(rows, "lrr") : "";
}

}  // namespace

std::string volume_summary(const Result& result) {
  std::string totals;
  if (result.anatomy) {
    const std::optional<double>& ml = result.anatomy->intracranial_ml;
    totals +=
        "Intracranial volume: " + (ml ? fixed(*ml, 0) + " ml" : "unknown, since the image shows no skull") +
        '\n';
  }
  if (result.anatomy && result.anatomy->thickness)
    totals += "Mean cortical thickness: " + fixed(result.anatomy->thickness->mean_mm, 2) + " mm\n";
  if (result.lesions) {
    totals += "Lesions: " + fixed(result.lesions->volume_ml, 2) + " ml in " +
              support::count_of(result.lesions->count, "part") + '\n';
  }
  if (result.unexplained)
    totals += "Unexplained tissue: " + fixed(result.unexplained->volume_ml, 1) + " ml\n";
  if (result.corrected_voxels)
    totals += "Corrected by hand: " + support::count_of(*result.corrected_voxels, "voxel") + '\n';
  return tissue_table(result) + (result.anatomy ? structure_table(result.anatomy->structures) : "") +
         (totals.empty() ? "" : '\n' + totals);
}

std::string verdict_summary(const Quality& quality) {
  Rows lines{{std::string("Verdict: ") + verdict_name(quality.verdict)}};
  for (const Notice& reason : quality.reasons)
    lines.push_back({"  " + with_remedy(reason.code, reason.message)});
  return format_table(lines, "l");
}

}  // namespace mixel::cli
