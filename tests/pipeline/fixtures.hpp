#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "engine/fixtures.hpp"
#include "made_up/scan.hpp"

namespace mixel::testing {

/// FreeSurfer's.
enum Code {
  left_white_matter = 2,
  left_ventricle = 4,
  left_thalamus = 10,
  left_hippocampus = 17,
  right_ventricle = 43,
  right_hippocampus = 53
};

inline std::vector<std::string> codes_of(const Result& result) {
  std::vector<std::string> codes;
  codes.reserve(result.notices.size());
  for (const Notice& notice : result.notices) codes.push_back(notice.code);
  return codes;
}

/// Of the voxels that hold `label`; for 0, of those that hold any.
inline double dice_of(const std::vector<std::uint8_t>& a, const std::vector<std::uint8_t>& b, int label = 0) {
  double both = 0;
  double each = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const int count =
        label == 0 ? int(a[i] != 0) + int(b.at(i) != 0) : int(a[i] == label) + int(b.at(i) == label);
    both += count == 2 ? 2 : 0;
    each += count;
  }
  return both / each;
}

inline double structure_ml(const Result& result, int code) {
  const std::vector<Structure>& all = result.anatomy.value().structures;
  return all.at(std::ranges::find(all, code, &Structure::code) - all.begin()).volume_ml;
}

/// The mean Dice of each side's ventricle, thalamus, caudate, putamen and hippocampus, and the brain stem.
inline double deep_dice(const Result& result, const MadeUpScan& scan) {
  constexpr std::array codes{4, 43, 10, 49, 11, 50, 12, 51, 17, 53, 16};
  double total = 0;
  for (const int code : codes) total += dice_of(result.anatomy.value().labels, scan.structures, code);
  return total / codes.size();
}

template <class Work>
std::string refusal_code(Work work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.code();
  }
  return "not refused";
}

}  // namespace mixel::testing
