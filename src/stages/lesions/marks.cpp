#include "stages/lesions/marks.hpp"

#include <algorithm>
#include <bit>

#include "ops/fill.hpp"
#include "ops/mask.hpp"
#include "ops/parts.hpp"
#include "stages/kernels.hpp"

namespace mixel::stages {
namespace {

constexpr double least_lesion_mm3 = 3;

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

/// The bits of a strip's voxels in a mask whose box holds the layout's.
std::uint32_t bits_in(const model::BitMask& mask, const model::Layout& layout, const model::Strip& strip) {
  return mask.words[mask.word_of(layout.left + strip.x, layout.axes[1].first + strip.y,
                                 layout.axes[2].first + strip.z)];
}

/// Adds what follows from the flags of weigh_lesions() to the two members of LesionMarks.
void mark_lesions(const model::Layout& layout, const std::vector<std::uint32_t>& flags, bool in_flair,
                  std::vector<model::Run>& lesions, std::vector<std::uint32_t>& words) {
  const Grid box = box_of(layout);
  const std::array<int, 3> steps = image::thin_steps(box);
  const auto mark = [&](const model::Run& run, int shift) {
    for_each_strip_of(layout, run, [&](std::int32_t strip, unsigned bits) { words[strip] |= bits << shift; });
  };
  const std::size_t earlier = lesions.size();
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
  for (const model::Run& run : std::span(lesions).subspan(earlier)) {
    for (int k = 0; k < 9; ++k)
      mark({run.first - steps[0], run.end + steps[0], run.y + (k % 3 - 1) * steps[1],
            run.z + (k / 3 - 1) * steps[2]},
           STRIP);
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
  model::sort_runs(pieces);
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
      return strip.inside & bits_in(mask, layout, strip);
    });
  }
  return {runs_in_strips(layout, words), compute::table_of(words)};
}

LesionMarks find_lesions(Queue& queue, const LesionSources& sources,
                         const std::vector<model::BitMask>& unseen) {
  const model::Layout& layout = *sources.brain.layout;
  const auto flair = std::ranges::find(sources.contrasts, Contrast::flair);
  const int channel =
      flair != sources.contrasts.end() ? static_cast<int>(flair - sources.contrasts.begin()) : 0;
  std::vector<model::Run> lesions;
  std::vector<std::uint32_t> words(layout.strips.size());
  const auto search = [&](int in_channel, bool where_unseen) {
    std::vector<std::uint32_t> flags = weigh_lesions(queue, sources, in_channel);
    for (std::size_t s = 0; s < flags.size() && channel > 0; ++s) {
      const std::uint32_t bits = bits_in(unseen[channel], layout, layout.strips[s]) * (1U << STRIP | 1U);
      flags[s] &= where_unseen ? bits : ~bits;
    }
    mark_lesions(layout, flags, sources.contrasts[in_channel] == Contrast::flair, lesions, words);
  };
  search(channel, false);
  if (channel > 0 && !std::ranges::all_of(unseen[channel].words, std::logical_not())) search(0, true);
  return {std::move(lesions), compute::table_of(std::move(words))};
}

LesionMarks carry_over(const LesionMarks& marks, const model::Layout& from, const model::Layout& to) {
  const std::span<const std::uint32_t> earlier = marks.bits.values<std::uint32_t>();
  std::vector<std::uint32_t> words(to.strips.size());
  std::ranges::transform(to.strips, words.begin(), [&](const model::Strip& strip) {
    const std::int32_t same =
        from.strip_of(to.left + strip.x, to.axes[1].first + strip.y, to.axes[2].first + strip.z);
    return same == model::Layout::no_strip ? 0 : earlier[same] & strip.inside * (1U << STRIP | 1U);
  });
  return {runs_in_strips(to, words), compute::table_of(words)};
}

std::vector<model::Run> in_box(const model::Layout& layout, const std::vector<model::Run>& runs) {
  std::vector<model::Run> inside;
  for (const model::Run& run : runs) {
    const model::Run own{std::max(run.first - layout.left, 0),
                         std::min(run.end - layout.left, layout.columns * STRIP),
                         run.y - layout.axes[1].first, run.z - layout.axes[2].first};
    if (own.first < own.end && unsigned(own.y) < unsigned(layout.axes[1].size) &&
        unsigned(own.z) < unsigned(layout.axes[2].size))
      inside.push_back(own);
  }
  return inside;
}

void paint_over(Queue& queue, std::vector<model::Run> runs, float value, const DeviceImage& box) {
  model::sort_runs(runs);
  std::vector<ops::Entry> entries;
  for (const model::Run& run : runs) {
    for (int x = run.first; x < run.end; ++x)
      entries.push_back({std::uint32_t(run.index(x, box.grid)), value});
  }
  ops::scatter(queue, entries, box);
}

}  // namespace mixel::stages
