// The kernels that register and pool a person's visits, each against its reference.

#include "compute/trials.hpp"
#include "network/classes.hpp"
#include "registration/group_passes.hpp"
#include "stages/change/consensus.hpp"

namespace mixel::testing {
namespace {

using namespace registration;

class VisitKernels : public Kernels {
 protected:
  /// Its lattice has six nodes off its faces.
  static Grid cells() {
    return image::grid_of({15, 12, 9}, Eigen::Translation3d(-11, -7, -5) * Eigen::Scaling(1.5));
  }

  static Region region(Random& random) {
    return {random.image<float>(cells(), 0, 1), 0.1F, 0.9F, {{1, 1, 1}, {2, 1, 1}, {3, 1, 1}, {2, 2, 1}}};
  }

  static Compared compared(Random& random) {
    Compared images{random.image<float>(cells(), 0.5, 1), random.image<float>(cells(), 0.5, 1),
                    random.image<float>(cells(), 0, 0.25)};
    images.mean.values<float>()[(4 * 12 + 4) * 15 + 5] = NAN;
    return images;
  }

  static DeviceImage field(Random& random) {
    return random.image<float>(node_grid(cells()), -0.4, 0.4, FIELD_TERMS);
  }

  static constexpr Looks looks{0.1, -0.2, 0.05, 0.3, -0.1, 0.02, 0.4};
};
INSTANTIATE_TEST_SUITE_P(Groups, VisitKernels, ::testing::Values(1, 256),
                         ::testing::PrintToStringParamName());

TEST_P(VisitKernels, SampleMember) {
  for (const bool is_stripped : {false, true}) {
    const Outputs found = expect_as_reference(
        [is_stripped](Queue& queue) {
          Random random(1);
          const Grid grid = image::grid_of(
              {12, 13, 5}, Eigen::Translation3d(-9.13, -9.21, -6.37) * Eigen::Scaling(1.7, 1.3, 3.1));
          const DeviceImage scan =
              is_stripped ? random.image<std::int16_t>(grid, -10, 30) : random.image<float>(grid, -10, 30);
          if (!is_stripped) std::fill_n(scan.values<float>().begin(), 2 * 12 * 13, 0.0F);
          const Member member{scan,
                              image::Affine(Eigen::AngleAxisd(0.2, image::Vector(1, 2, 2) / 3)),
                              3,
                              23,
                              0,
                              is_stripped,
                              is_stripped ? DeviceImage() : field(random)};
          const Region one_side(random.image<float>(cells(), 0, 1), 0, 1, {{1, 1, 1}, {2, 2, 1}});
          return Outputs{{"cell", queue.download<float>(sample_member(queue, member, one_side)), 1e-4}};
        },
        0);
    const auto known =
        std::ranges::count_if(found[0].values, [](double value) { return !std::isnan(value); });
    EXPECT_THAT(known, ::testing::AllOf(::testing::Gt(300), ::testing::Lt(1200)));
  }
}

TEST_P(VisitKernels, MomentsTotalsAndField) {
  expect_as_reference(
      [](Queue& queue) {
        Random random(2);
        const Region chosen = region(random);
        const DeviceImage moments = sum_moments(queue, compared(random), chosen, 0.05F);
        const Totals totals = download_totals(queue, total_moments(queue, moments, chosen));
        const DeviceImage solved = solve_field(queue, field(random), moments, chosen, looks, {0.05, 0.5}, 3);
        return Outputs{{"moment", queue.download<float>(moments), 1e-4},
                       {"total", std::vector(totals.data(), totals.data() + totals.size()), 1e-4},
                       {"node", queue.download<float>(solved), 1e-4}};
      },
      0);
}

TEST_P(VisitKernels, Residuals) {
  expect_as_reference(
      [](Queue& queue) {
        Random random(3);
        return Outputs{{"cell", queue.download<float>(find_residuals(queue, compared(random), looks)), 1e-5}};
      },
      0);
}

TEST_P(VisitKernels, SharedLabellings) {
  const Outputs found = expect_as_reference(
      [](Queue& queue) {
        // The third visit differs from the others the more, the later the cell.
        const Grid grid{{16, 16, 5}};
        std::vector<DeviceImage> labellings;
        for (std::size_t v = 0; v < 3; ++v) {
          const DeviceImage& image = labellings.emplace_back(grid, ScalarType::uint8, SHARE_BYTES);
          for (std::size_t i = 0; network::Shares & shares : image.values<network::Shares>()) {
            shares[network::lesion] = v == 2 ? i % 256 : 0;
            shares[network::white_matter] = network::whole_cell - shares[network::lesion];
            ++i;
          }
        }
        Outputs outputs;
        for (const DeviceImage& shared : stages::shared_labellings(queue, labellings))
          outputs.emplace_back("share", queue.download<std::uint8_t>(shared));
        return outputs;
      },
      0);
  const auto lesion = [&](std::size_t v, std::size_t cell) {
    return found[v].values[cell * SHARE_BYTES + network::lesion];
  };
  EXPECT_EQ(lesion(0, 60), 20);
  EXPECT_EQ(lesion(2, 60), 20);
  EXPECT_EQ(lesion(2, 200), 200);
}

TEST_P(VisitKernels, SurfaceDensity) {
  expect_as_reference(
      [](Queue& queue) {
        Random random(4);
        const DeviceImage tissue = random.image<float>(cells(), -0.2, 2);
        return Outputs{{"cell",
                        queue.download<float>(
                            stages::surface_density(queue, tissue, random.image<float>(cells(), 0, 1))),
                        1e-6}};
      },
      0);
}

}  // namespace
}  // namespace mixel::testing
