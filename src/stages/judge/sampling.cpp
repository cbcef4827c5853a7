#include "stages/judge/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "engine/parameters.hpp"

namespace mixel::judge {
namespace {

/// The reference of cl_kernels/stages/samples.cl.
class PlainSampler {
 public:
  using Voxel = Eigen::Array3i;

  PlainSampler(const Evidence& evidence, const shared::SampleRule& rule)
      : evidence_(evidence),
        rule_(rule),
        layout_(*evidence.fitted.brain.layout),
        displacement_(evidence.deformation.displacement) {}

  Sample of_cell(std::uint32_t number) const {
    Voxel voxel;
    for (int a = 0, rest = int(number); a < 3; rest /= rule_.cells[a++])
      voxel[a] = (rule_.first_cell[a] + rest % rule_.cells[a]) * rule_.cell[a] +
                 int((number * CUBE_TURN(a) >> 16) * rule_.cell[a] >> 16);
    Sample sample{.label = at<std::uint8_t>(evidence_.fitted.maps.labels, voxel), .raw = raw_at(voxel)};
    if (sample.label == outside) return sample;

    const auto coordinate = [&](int a) {
      return layout_.axes[a].coordinate(voxel[a] - layout_.axes[a].first);
    };
    const model::BiasField& field = evidence_.fitted.outcome.fit.fields[rule_.channel];
    const double gain =
        std::exp(model::BiasField::log_field(field.row(coordinate(1), coordinate(2)), coordinate(0)));
    const double corrected = (sample.raw - rule_.origin) / gain + rule_.origin;
    sample.shade = static_cast<float>(corrected - rule_.base) / rule_.contrast;
    double predicted = 0;
    for (int k = 0; k < rule_.classes; ++k) {
      const float share = static_cast<float>(at<std::uint16_t>(evidence_.fitted.maps.fractions, voxel, k)) /
                          model::whole_share;
      predicted += rule_.means[k] * share;
      sample.tissue += static_cast<float>(k) * share;
    }
    if (std::abs(corrected - predicted) > rule_.tolerances[sample.label - 1])
      sample.flags = SAMPLE_UNEXPLAINED;
    if (is_lesion_at(voxel)) sample.flags = SAMPLE_LESION;
    look_around(voxel, sample);
    sample.slope = std::abs(sample.shade - 0.5F) <= 0.25F
                       ? static_cast<float>(slope_at(voxel) / gain / std::abs(rule_.contrast))
                       : NAN;
    stages::assign_three(sample.voxel, voxel);
    if (!evidence_.atlas_tissues) return sample;
    const image::Point place =
        displacement_.displaced(stages::mapped(rule_.to_atlas, image::point_of(voxel)));
    sample.atlas_tissue = stages::interpolated(evidence_.atlas_tissues, rule_.to_tissues, place);
    return sample;
  }

 private:
  template <class T>
  T at(const DeviceImage& packed, const Voxel& voxel, int map = 0, T otherwise = 0) const {
    const std::int32_t strip = layout_.strip_of(voxel[0], voxel[1], voxel[2]);
    if (!packed || strip == model::Layout::no_strip) return otherwise;
    return packed.values<T>()[(strip * packed.grid.size[1] + map) * STRIP + voxel[0] % STRIP];
  }

  float raw_at(const Voxel& voxel) const {
    return at<float>(evidence_.fitted.brain.intensities, voxel, rule_.channel, NAN);
  }

  bool is_lesion_at(const Voxel& voxel) const {
    return at<std::uint8_t>(evidence_.lesions, voxel) > model::whole_part / 2;
  }

  /// A lesion that was left out of the fit counts as the last class.
  int label_at(const Voxel& voxel) const {
    const int label = at<std::uint8_t>(evidence_.fitted.maps.labels, voxel);
    return label == outside && is_lesion_at(voxel) ? rule_.classes : label;
  }

  void look_around(const Voxel& voxel, Sample& sample) const {
    bool is_deep = true;
    for (int side = 0; side < 6; ++side) {
      const Voxel step = Eigen::Vector3i::Unit(side / 2) * (side % 2 * 2 - 1);
      is_deep = is_deep && label_at(voxel + step * rule_.deep[side / 2]) == wm;
      if (label_at(voxel + step * rule_.cell[side / 2]) != outside) continue;
      for (Voxel there = voxel; label_at(there) != outside; there += step)
        sample.surface[side] = label_at(there);
    }
    if (is_deep) sample.flags |= SAMPLE_DEEP_WHITE;
  }

  double slope_at(const Voxel& voxel) const {
    image::Vector slope;
    for (int a = 0; a < 3; ++a) {
      const Voxel step = Eigen::Vector3i::Unit(a) * rule_.near[a];
      slope[a] = (raw_at(voxel + step) - raw_at(voxel - step)) / (2 * rule_.near_mm[a]);
    }
    return slope.norm();
  }

  const Evidence& evidence_;
  const shared::SampleRule& rule_;
  const model::Layout& layout_;
  const registration::HostDisplacement displacement_;
};

}  // namespace

std::vector<Sample> take_samples(Queue& queue, const Evidence& evidence, const shared::SampleRule& rule) {
  using compute::Range;
  const std::size_t cells_in_plane = std::size_t(rule.cells[0]) * rule.cells[1];
  const std::size_t cells = cells_in_plane * rule.cells[2];
  if (queue.is_reference()) {
    const PlainSampler sampler(evidence, rule);
    std::vector<Sample> samples(cells);
    for (std::uint32_t number = 0; number < cells; ++number) samples[number] = sampler.of_cell(number);
    return samples;
  }

  const engine::Brain& brain = evidence.fitted.brain;
  const compute::Reach listed = compute::reach_of_items(ITEMS_PER_BLOCK);
  const compute::Reach planes = [&](Range blocks) {
    const Range own = compute::reach_of_items(ITEMS_PER_BLOCK, cells_in_plane)(blocks);
    const int margin = std::max({rule.deep[2], rule.cell[2], rule.near[2]});
    const auto plane = [&](std::size_t cell, int beyond) {
      return std::size_t(std::clamp((rule.first_cell[2] + int(cell)) * rule.cell[2] + beyond - rule.first[2],
                                    0, rule.box[2]));
    };
    return Range{plane(own.first, -margin), plane(own.end, margin)};
  };
  const compute::Reach strips = [&](Range blocks) {
    return Range{brain.layout->layer_of(planes(blocks).first).first_strip,
                 brain.layout->layer_of(planes(blocks).end - 1).end_strip};
  };
  const registration::Displacement& displacement = evidence.deformation.displacement;
  const DeviceImage samples = compute::blank_table<Sample>(cells);
  queue.run(stages::verdict_program(), "take_samples",
            {compute::divided_up(cells, ITEMS_PER_BLOCK), 100 * ITEMS_PER_BLOCK, 400 * ITEMS_PER_BLOCK},
            compute::table_of(std::vector{rule}),
            engine::correction_of(brain, evidence.fitted.outcome.fit.fields[rule.channel], rule.channel),
            displacement.whole, displacement.finest(), displacement.lattices(), evidence.atlas_tissues,
            planes, reads(brain.strips.lookup, planes), strips, reads(evidence.fitted.maps.labels, strips),
            reads(evidence.lesions, strips), reads(evidence.fitted.maps.fractions, strips),
            reads(brain.intensities, strips), listed, writes(samples, listed));
  return queue.download<Sample>(samples);
}

}  // namespace mixel::judge
