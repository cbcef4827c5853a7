#include "stages/lesions/marks.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "ops/fill.hpp"
#include "ops/mask.hpp"
#include "ops/parts.hpp"
#include "stages/kernels.hpp"

namespace mixel::stages {
namespace {

constexpr double least_lesion_mm3 = 3;

void sort_runs(std::vector<model::Run>& runs) {
  std::ranges::sort(runs, {}, [](const model::Run& run) { return std::tuple(run.z, run.y, run.first); });
}

/// Calls `visit(strip, bits)` for each strip that holds voxels of a run in the box. The run may reach beyond
/// the box.
template <class Visit>
void for_each_strip_of(const model::Layout& layout, const model::Run& run, Visit visit) {
  for (int x = std::max(run.first, 0) / STRIP * STRIP; x < run.end; x += STRIP) {
    const std::int32_t strip =
        layout.strip_of(layout.left + x, layout.axes[1].first + run.y, layout.axes[2].first + run.z);
    if (strip != model::Layout::no_strip)
      visit(strip, (1U << std::min(run.end - x, STRIP)) - (1U << std::max(run.first - x, 0)));
  }
}

}  // namespace

std::vector<model::Run> runs_in_strips(const model::Layout& layout, const std::vector<std::uint32_t>& words) {
  std::vector<model::Run> pieces;
  for (std::size_t s = 0; s < words.size(); ++s) {
    for (unsigned bits = words[s] & 0xFFFF; bits != 0;) {
      const model::Strip& strip = layout.strips[s];
      const int first = std::countr_zero(bits);
      const int end = first + std::countr_one(bits >> first);
      pieces.push_back({strip.x + first, strip.x + end, strip.y, strip.z});
      bits = bits >> end << end;
    }
  }
  sort_runs(pieces);
  std::vector<model::Run> runs;
  for (const model::Run& piece : pieces) {
    const bool goes_on =
        !runs.empty() && runs.back() == model::Run{runs.back().first, piece.first, piece.y, piece.z};
    (goes_on ? runs.back() : runs.emplace_back(piece)).end = piece.end;
  }
  return runs;
}

LesionMarks given_lesions(Queue& queue, const model::Layout& layout, const DeviceImage& given) {
  std::vector<std::uint32_t> words(layout.strips.size());
  if (given) {
    const model::BitMask mask = ops::download(queue, ops::mask_of(queue, given, ops::Test::above(0.5F)));
    std::ranges::transform(layout.strips, words.begin(), [&](const model::Strip& strip) {
      return strip.inside & mask.words[mask.word_of(layout.left + strip.x, layout.axes[1].first + strip.y,
                                                    layout.axes[2].first + strip.z)];
    });
  }
  return {runs_in_strips(layout, words), compute::table_of(words)};
}

LesionMarks find_lesions(const model::Layout& layout, const std::vector<std::uint32_t>& flags,
                         bool in_flair) {
  const Grid box = box_of(layout);
  const std::array<int, 3> steps = image::thin_steps(box);
  std::vector<std::uint32_t> words(flags.size());
  const auto mark = [&](const model::Run& run, int shift) {
    for_each_strip_of(layout, run, [&](std::int32_t strip, unsigned bits) { words[strip] |= bits << shift; });
  };
  std::vector<model::Run> lesions;
  for (const ops::Part& part :
       ops::parts_of(runs_in_strips(layout, flags), box, ops::Touching::by_thin_faces)) {
    unsigned seeds = 0;
    for (const model::Run& run : part)
      for_each_strip_of(layout, run,
                        [&](std::int32_t strip, unsigned bits) { seeds |= flags[strip] >> STRIP & bits; });
    const bool is_lesion =
        seeds != 0 && 1000 * box.voxel_ml() * static_cast<double>(ops::voxels_in(part)) >= least_lesion_mm3;
    for (const model::Run& run : part) {
      if (is_lesion) lesions.push_back(run);
      // Without a FLAIR, what has no seed may as well be GM.
      if (is_lesion || in_flair) mark(run, is_lesion ? 0 : STRIP);
    }
  }
  for (const model::Run& run : lesions) {
    for (int k = 0; k < 9; ++k)
      mark({run.first - steps[0], run.end + steps[0], run.y + (k % 3 - 1) * steps[1],
            run.z + (k / 3 - 1) * steps[2]},
           STRIP);
  }
  sort_runs(lesions);
  return {std::move(lesions), compute::table_of(std::move(words))};
}

void paint_over(Queue& queue, const LesionMarks& marks, float value, const DeviceImage& box) {
  std::vector<ops::Entry> entries;
  for (const model::Run& run : marks.lesions) {
    for (int x = run.first; x < run.end; ++x)
      entries.push_back({std::uint32_t(run.index(x, box.grid)), value});
  }
  ops::scatter(queue, entries, box);
}

}  // namespace mixel::stages
