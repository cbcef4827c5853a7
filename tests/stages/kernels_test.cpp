// Each kernel of cl_kernels/stages/ against its reference, on made-up maps.

#include "stages/kernels.hpp"

#include <numeric>

#include "ops/kernels.hpp"
#include "ops/shapes.hpp"
#include "stages/correct/forcing.hpp"
#include "stages/find/labelling.hpp"
#include "stages/fit/anatomical_model.hpp"
#include "stages/fit/appearance.hpp"
#include "stages/fit/priors.hpp"
#include "stages/judge/opinion.hpp"
#include "stages/judge/samples.hpp"
#include "stages/lesions/evidence.hpp"
#include "stages/name/region_vote.hpp"
#include "stages/name/structures.hpp"
#include "stages/standard_space.hpp"
#include "stages/totals.hpp"

namespace mixel::testing {
namespace {

class StageKernels : public Kernels {};
INSTANTIATE_TEST_SUITE_P(Groups, StageKernels, ::testing::Values(1, 256),
                         ::testing::PrintToStringParamName());

/// Each cell is shared between two classes.
DeviceImage random_labelling(const Grid& grid, unsigned seed = 1) {
  Random random(seed);
  std::vector<network::Shares> cells(grid.voxels());
  for (network::Shares& shares : cells) {
    const std::size_t share = random.below(network::whole_cell + 1);
    shares[random.below(network::class_count)] += share;
    shares[random.below(network::class_count)] += network::whole_cell - share;
  }
  return compute::image_of(grid, std::move(cells), ScalarType::uint8, SHARE_BYTES);
}

/// Waves of that height, on a lattice that reaches so far from the origin before its margin.
DeviceImage wavy_shifts(const image::Vector& reach, double cell_mm, double height_mm) {
  const Grid grid = registration::lattice(-reach, reach, cell_mm);
  std::vector<registration::Shift> shifts(grid.voxels());
  image::for_each_voxel(grid, [&](std::size_t i, const image::Vector& place) {
    for (int a = 0; a < 3; ++a)
      shifts[i][a] = static_cast<std::int16_t>(STEPS_PER_MM * height_mm *
                                               std::sin(place[(a + 1) % 3] / 13 + place[a] / 17 + a));
  });
  return compute::image_of(grid, std::move(shifts), ScalarType::int16, 4);
}

/// With the whole level, or with a finer part too. The part has the same waves, as a fitted one nearly has.
registration::Deformation wavy_deformation(int levels) {
  registration::Deformation deformation{Eigen::Translation3d(1.3, -0.6, 2.1) *
                                        Eigen::AngleAxisd(0.1, image::Vector::UnitX()) *
                                        Eigen::Scaling(1.05)};
  deformation.displacement.whole = wavy_shifts({4, 4, 16}, 8, 2);
  if (levels > 1) deformation.displacement.part = wavy_shifts({2, 2, 4}, 3, 2);
  return deformation;
}

/// What the stages know of a subject with two channels. Only the labels and the intensities have any order in
/// space.
struct MadeUpSubject {
  MadeUpSubject() {
    Bench reference;
    image::Volume first{layout.grid};
    image::for_each_voxel(layout.grid, [&](std::size_t, const image::Vector& place) {
      first.values.push_back(float(85 + 25 * std::sin(place.x() / 3 + place.z() / 4)) +
                             random.between(-25, 25));
    });
    channels = {ops::upload(first), random.image<float>(layout.grid, 100, 900)};
    fitted.brain.intensities = ops::pack(reference.queue, strips, channels).voxels;
    fitted.brain.scales = {{.unit = 100}, {.origin = -50, .unit = 500}};
    Fit& fit = fitted.outcome.fit;
    fit.tissues = {{{0.3, 1.6}}, {{0.7, 1.2}}, {{1.0, 0.9}}};
    fit.fields.resize(2);
    for (model::BiasField& field : fit.fields) {
      for (const model::Powers& powers : {model::Powers{1, 0, 0}, {0, 2, 0}, {1, 1, 1}, {0, 0, 1}})
        field.coefficients[model::BiasField::index(powers)] = random.between(-0.2, 0.2);
    }
    make_maps();
  }

  /// Seven in ten of these bytes are 0, as most of the network's shares are.
  DeviceImage sparse_bytes(std::size_t maps) {
    DeviceImage bytes = strips.packed(ScalarType::uint8, maps);
    for (std::uint8_t& byte : bytes.values<std::uint8_t>())
      byte = random.below(10) < 7 ? 0 : random.below(256);
    return bytes;
  }

  /// One voxel in ten is forced to one of the first 50 regions.
  DeviceImage forced() {
    DeviceImage words = strips.packed(ScalarType::uint16, 1);
    for (std::uint16_t& word : words.values<std::uint16_t>())
      word = random.below(10) == 0 ? 2 + random.below(100) : 0;
    return words;
  }

  void make_maps() {
    engine::Maps& maps = fitted.maps;
    maps.parts = sparse_bytes(maps.parts.grid.size[1]);
    const auto fractions = ops::packed_values<std::uint16_t>(maps.fractions);
    for (std::size_t s = 0; s < strips.count(); ++s) {
      for (int lane = 0; lane < STRIP; ++lane) {
        if (!layout.strips[s].has(lane)) continue;
        const int tissue = layout.strips[s].z < 12 || layout.strips[s].z > 26 ? int(random.below(3)) : 2;
        const int rest = int(random.below(model::whole_share / 2));
        maps.labels.values<std::uint8_t>()[s * STRIP + lane] = tissue + 1;
        fractions.strip(s, tissue)[lane] = model::whole_share - rest;
        fractions.strip(s, (tissue + 1 + int(random.below(2))) % 3)[lane] = rest;
      }
    }
  }

  Random random{2};
  const ops::Strips strips = ragged_strips();
  const model::Layout& layout = *strips.layout;
  const Grid box = stages::box_of(layout);
  /// These cells cover only a part of the mask.
  const Grid cells = askew({9, 5, 15}, {4, 3, 5}, -0.1);
  const Grid atlas_grid = registration::lattice({-1, -1, -12}, {1, 1, 12}, 7);
  std::vector<DeviceImage> channels;
  engine::Fitted fitted{{{strips.layout}, strips}, {strips, {stages::anatomical_model({})}, false}};
};

std::ptrdiff_t count_above(const Output& output, double level) {
  return std::ranges::count_if(output.values, [=](double value) { return value > level; });
}

TEST_P(StageKernels, WeighClasses) {
  for (const bool has_ceiling : {false, true}) {
    expect_as_reference([=](Queue& queue) {
      Random random(3);
      const Grid grid{{13, 7, 29}};
      stages::Weighing weighing{.added = 0.3F, .ceiling_gain = 0.7F};
      for (float& weight : weighing.weights) weight = random.between(-1, 1);
      if (has_ceiling) weighing.ceiling = random.image<float>(grid, 0, 1);
      return Outputs{{"sum",
                      queue.download<float>(stages::weigh_classes(queue, random_labelling(grid), weighing)),
                      1e-6}};
    });
  }
}

TEST_P(StageKernels, Summarise) {
  expect_as_reference(
      [](Queue& queue) {
        std::vector<int> numbers;
        for (const stages::CellSummary& cell :
             stages::summarise(queue, random_labelling({{14, 10, 94}})).cells)
          numbers.insert(numbers.end(), {cell.tissue, cell.share, cell.outside, cell.cavity_of_cube});
        return Outputs{{"summary", numbers}};
      },
      0.7);
}

TEST_P(StageKernels, CondenseClasses) {
  const Outputs expected = expect_as_reference([](Queue& queue) {
    const judge::Opinion opinion(queue, random_labelling({{13, 7, 29}}));
    std::vector<int> shares;
    for (const judge::Opinion::Cell& cell : opinion.cells())
      shares.insert(shares.end(), cell.begin(), cell.end());
    return Outputs{{"share", shares}};
  });
  EXPECT_GT(count_above(expected[0], 0), 1000);
}

TEST_P(StageKernels, GatherClasses) {
  enum Flair { none, first, further };
  for (const Flair place : {none, first, further}) {
    expect_as_reference([=](Queue& queue) {
      const Grid grid{{13, 7, 29}};
      stages::FlairLabellings flair;
      if (place != none) flair = {random_labelling(grid, 2), random_labelling(grid, 3)};
      if (place == further) {
        flair.view = Random(4).image<float>(grid, 0, 1);
        std::ranges::replace_if(
            flair.view.values<float>(), [](float value) { return value < 0.4F; }, NAN);
      }
      const stages::Gathered gathered =
          stages::gather_classes(queue, random_labelling(grid), place == first, flair);
      return Outputs{{"seen", queue.download<std::uint8_t>(gathered.seen)},
                     {"contenders", queue.download<std::uint32_t>(gathered.contenders)}};
    });
  }
}

TEST_P(StageKernels, SeenInMask) {
  expect_as_reference([](Queue& queue) {
    MadeUpSubject subject;
    const DeviceImage cells = subject.random.image<std::uint8_t>(subject.cells, 0, 256, BYTE_MAPS);
    // A weight that rounds the other way moves a byte by 1.
    return Outputs{
        {"seen", queue.download<std::uint8_t>(stages::seen_in_mask(queue, subject.strips, cells)), 1}};
  });
}

TEST_P(StageKernels, PriorsBitForBit) {
  struct Case {
    bool has_t1, has_atlas, has_marks;
  };
  for (const Case& with :
       {Case{true, false, false}, {false, false, true}, {true, true, true}, {false, true, false}}) {
    expect_as_reference([&](Queue& queue) {
      MadeUpSubject subject;
      stages::PriorSources sources{subject.sparse_bytes(shared::SEEN_COUNT), with.has_t1};
      if (with.has_atlas) sources.appearance = subject.random.image<float>(subject.box, 0, 2.5);
      if (with.has_marks) {
        std::vector<std::uint32_t> marks =
            subject.random.values<std::uint32_t>(subject.strips.count(), 0, 0x1p32);
        for (std::size_t s = 0; s < marks.size(); s += 2) marks[s] = 0;
        sources.marks = compute::table_of(marks);
      }
      const DeviceImage priors = subject.sparse_bytes(shared::PRIOR_COUNT);
      stages::make_priors(queue, subject.strips, sources, priors);
      return Outputs{{"prior", queue.download<std::uint8_t>(priors)}};
    });
  }
}

TEST_P(StageKernels, Paint) {
  using enum shared::Paint;
  for (const shared::Paint paint : {PAINT_CORRECTED, PAINT_WHITE, PAINT_SHADES, PAINT_FRACTIONS}) {
    const Outputs expected = expect_as_reference([=](Queue& queue) {
      MadeUpSubject subject;
      stages::Painting painting{paint, paint == PAINT_WHITE ? 0 : 1};
      if (paint == PAINT_WHITE) painting.seen = subject.sparse_bytes(shared::SEEN_COUNT);
      if (paint == PAINT_FRACTIONS) painting.fractions = subject.fitted.maps.fractions;
      const DeviceImage box = subject.random.image<float>(subject.box, -2, -1);
      stages::paint(queue, subject.fitted.brain, subject.fitted.outcome.fit, painting, box);
      return Outputs{{"voxel", queue.download<float>(box), 1e-5}};
    });
    EXPECT_GT(count_above(expected[0], 0), 100);
  }
}

TEST_P(StageKernels, WeighLesions) {
  using enum Contrast;
  for (const std::vector<Contrast>& contrasts : {std::vector{t1, flair}, {flair, t2}, {t1, t2}}) {
    const Outputs expected = expect_as_reference([&](Queue& queue) {
      MadeUpSubject subject;
      const DeviceImage seen = subject.sparse_bytes(shared::SEEN_COUNT);
      // A simulator takes long over each voxel that is weighed.
      for (std::size_t s = 0; s < subject.strips.count(); ++s) {
        if (s % 5 != 0)
          std::fill_n(ops::packed_values<std::uint8_t>(seen).strip(s, shared::SEEN_LESION), STRIP, 0);
      }
      const DeviceImage appearance = subject.random.image<float>(subject.box, 0, 2.5);
      const DeviceImage priors = subject.random.image<std::uint8_t>(subject.atlas_grid, 200, 256, BYTE_MAPS);
      DeviceImage labelling = random_labelling(subject.cells);
      // Half of the cells have no ventricles, whose doubt leaves few seeds.
      std::ranges::fill(labelling.values<network::Shares>().first(subject.cells.voxels() / 2),
                        network::Shares{});
      const std::vector<std::uint32_t> flags = stages::weigh_lesions(queue,
                                                                     {subject.fitted.brain,
                                                                      subject.fitted.outcome.fit,
                                                                      contrasts,
                                                                      {{30, 95, 100}, {700, 430, 400}},
                                                                      labelling,
                                                                      seen,
                                                                      appearance,
                                                                      priors,
                                                                      wavy_deformation(2)},
                                                                     contrasts[1] == flair ? 1 : 0);
      std::vector<int> kinds;
      for (const std::uint32_t word : flags) {
        for (int lane = 0; lane < STRIP; ++lane)
          kinds.push_back(int((word >> lane & 1) + 2 * (word >> (STRIP + lane) & 1)));
      }
      return Outputs{{"edge and seed", kinds}};
    });
    EXPECT_GT(std::ranges::count(expected[0].values, 1), 5);
    EXPECT_GT(std::ranges::count(expected[0].values, 3), 5);
  }
}

TEST_P(StageKernels, ForcePriors) {
  expect_as_reference([](Queue& queue) {
    MadeUpSubject subject;
    shared::Vote vote{};
    for (int region = 0; region < REGIONS; ++region) vote.class_of[region] = region % network::class_count;
    const DeviceImage priors = subject.sparse_bytes(Atlas::prior_count);
    const DeviceImage hard = stages::force_priors(queue, subject.strips, subject.forced(), vote, priors);
    return Outputs{{"prior", queue.download<std::uint8_t>(hard)}};
  });
}

TEST_P(StageKernels, NameVoxels) {
  const std::shared_ptr<const Atlas> atlas = atlas::built_in();
  const Grid region_grid{{7, 5, 6}};
  shared::Vote vote = stages::vote_for(*atlas);
  stages::assign_three(vote.size, region_grid.size);
  for (const bool keep_parcels : {false, true}) {
    const Outputs expected = expect_as_reference([&](Queue& queue) {
      MadeUpSubject subject;
      const DeviceImage labelling = random_labelling(subject.cells);
      Bench reference;
      const DeviceImage contenders = stages::gather_classes(reference.queue, labelling, false, {}).contenders;
      const DeviceImage territories = subject.random.image<std::uint8_t>(
          region_grid, 1 + PART_REGIONS, double(atlas->regions.codes.size()), 3);
      const DeviceImage places = subject.random.image<std::int32_t>(subject.fitted.maps.labels.grid, 0,
                                                                    2 * double(region_grid.voxels()));
      const stages::Named named =
          stages::name_voxels(queue,
                              {subject.strips, subject.fitted.maps, places, labelling, contenders,
                               compute::table_of(std::vector{vote}), territories,
                               keep_parcels ? subject.forced() : DeviceImage()},
                              keep_parcels);
      return Outputs{{"total", stages::download_totals(queue, named.totals)},
                     {"structure", queue.download<std::uint8_t>(named.structures)},
                     {"parcel", queue.download<std::uint16_t>(named.parcels)},
                     {"lesion", queue.download<std::uint8_t>(named.lesions)},
                     {"cortex", queue.download<std::uint32_t>(named.cortex)}};
    });
    EXPECT_EQ(std::reduce(expected[0].values.begin(), expected[0].values.end()),
              double(ragged_strips().layout->mask_voxels) * model::whole_share);
    EXPECT_EQ(count_above(expected[2], 0) > 0, keep_parcels);
  }
}

Outputs outputs_of(const std::vector<judge::Sample>& samples) {
  Outputs outputs{{"flags", std::vector<int>()},
                  {"label, surface and voxel", std::vector<int>()},
                  {"raw", std::vector<int>()},
                  {"shade, tissue and slope", std::vector<int>(), 1e-4},
                  {"atlas's tissue", std::vector<int>(), 1e-4}};
  const auto add = [&](int k, const auto& values) {
    outputs[k].values.insert(outputs[k].values.end(), std::begin(values), std::end(values));
  };
  for (const judge::Sample& sample : samples) {
    add(0, std::array{sample.flags});
    add(1, std::array{sample.label});
    add(1, sample.surface);
    add(1, sample.voxel);
    add(2, std::array{sample.raw});
    add(3, std::array{sample.shade, sample.tissue, sample.slope});
    add(4, std::array{sample.atlas_tissue});
  }
  return outputs;
}

TEST_P(StageKernels, TakeSamples) {
  for (const bool has_atlas : {false, true}) {
    const Outputs expected = expect_as_reference([=](Queue& queue) {
      MadeUpSubject subject;
      Result result{.grid = subject.layout.grid};
      for (const model::Tissue& tissue : subject.fitted.outcome.fit.tissues) {
        TissueClass& described = result.classes.emplace_back();
        described.mean = {100 * tissue.mean[0], 500 * tissue.mean[1] - 50};
        described.sd = {10, 50};
      }
      result.noise_sd = {5, 20};
      result.intensity_origin = {0, -50};
      result.contrasts = {Contrast::t1, Contrast::t2};
      judge::Evidence evidence{subject.fitted, result, {}};
      for (const DeviceImage& channel : subject.channels) evidence.channels.push_back({channel, channel});
      if (has_atlas) {
        evidence.lesions = subject.sparse_bytes(1);
        evidence.atlas_tissues = subject.random.image<float>(subject.atlas_grid, 0, 2);
        evidence.deformation = wavy_deformation(2);
      }
      return outputs_of(judge::Samples(queue, evidence, has_atlas ? 0 : 1).all);
    });
    for (const int flag : {SAMPLE_UNEXPLAINED, SAMPLE_DEEP_WHITE})
      EXPECT_THAT(expected[0].values, ::testing::Contains(flag));
    EXPECT_EQ(std::ranges::count(expected[0].values, SAMPLE_LESION) > 0, has_atlas);
  }
}

TEST_P(StageKernels, ShiftsToSubject) {
  for (const int levels : {1, 2}) {
    expect_as_reference(
        [=](Queue& queue) {
          const Grid grid = registration::lattice({-10, 0, -30}, {14, 0, 30}, 6);
          // Each of the two stops within INVERTED_WITHIN_MM of its target, and the waves stretch that.
          return Outputs{
              {"shift",
               queue.download<float>(stages::shifts_to_subject(queue, wavy_deformation(levels), grid)),
               3 * INVERTED_WITHIN_MM}};
        },
        0.75);
  }
}

TEST_P(StageKernels, WarpFractions) {
  const Outputs expected = expect_as_reference([](Queue& queue) {
    MadeUpSubject subject;
    const Grid grid = registration::lattice({0, 0, -36}, {16, 0, 36}, 4);
    const DeviceImage shifts = subject.random.image<float>(grid, -2, 2, 3);
    std::vector<float> fractions;
    std::vector<float> shrinkages;
    for (const auto& voxel : queue.download<stages::WarpedVoxel>(
             stages::warp_fractions(queue, subject.strips, subject.fitted.maps.fractions, shifts))) {
      fractions.insert(fractions.end(), {voxel.fraction(0), voxel.fraction(1), voxel.fraction(2)});
      shrinkages.push_back(voxel.shrinkage);
    }
    // Each of eight weights is rounded down to a whole number.
    return Outputs{{"fraction", fractions, 8 / WHOLE_CORNER}, {"shrinkage", shrinkages, 1e-5}};
  });
  EXPECT_GT(count_above(expected[0], 0), 300);
}

}  // namespace
}  // namespace mixel::testing
