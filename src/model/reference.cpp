#include "model/reference.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "model/reference_voxel.hpp"

namespace mixel::model {
namespace {

using reference::PerTissue;
using reference::Window;
using reference::Windows;

/// A voxel of the mask.
struct Site {
  /// Counting as Layout does.
  int x, y, z;
  std::size_t block;
  std::size_t strip;
  int lane;
  /// In the padded box.
  std::size_t index;
};

using Quantities = std::array<double, max_components * Sums::quantities_per_component(max_channels)>;

/// Rounds the running total, so that the stored shares sum to a whole.
void store_shares(const PerTissue& shares, const Site& site, const Packed<std::uint16_t>& map) {
  double total = 0;
  long stored = 0;
  for (int k = 0; k < map.maps(); ++k) {
    total += shares[k];
    const long rounded = k + 1 == map.maps() ? whole_share : std::lrint(total * whole_share);
    map.strip(site.strip, k)[site.lane] = rounded - stored;
    stored = rounded;
  }
}

class ReferenceWork final : public VoxelWork {
 public:
  ReferenceWork(const Brain& brain, const Description& model, ReferenceVoxels voxels,
                const CancelToken& cancel)
      : brain_(brain),
        layout_(*brain.layout),
        model_(model),
        classes_(model.tissues()),
        channels_(brain.channels()),
        cancel_(cancel),
        row_(layout_.columns * strip_voxels + 2),
        plane_(row_ * (layout_.axes[1].size + 2)),
        state_(model.state_axes(), Box(plane_ * (layout_.axes[2].size + 2))),
        image_(channels_, state_[0]),
        curvature_(image_),
        filtered_(image_),
        voxels_(std::move(voxels)) {}

  Sums probe_noise(const NoiseProbe& probe) override {
    for_each_site(0, layout_.blocks.size(), [&](const Site& site) {
      for (int c = 0; c < channels_; ++c) {
        image_[c][site.index] =
            brain_.scales[c].to_model(voxels_.intensities.strip(site.strip, c)[site.lane]);
      }
    });
    return sum_over_sites([&](const Site& site, Quantities& quantities) {
      for (int c = 0; c < channels_; ++c) {
        const Window around = window(image_[c], site);
        curvature_[c][site.index] = reference::curvature(around, probe);
        const auto [weight, response] = reference::sample_noise(around, probe, c);
        quantities[2 * c] = weight;
        quantities[2 * c + 1] = weight * square(response);
      }
    });
  }

  void filter_noise(const NoiseFilter& filter) override {
    Windows image;
    Windows curvatures;
    for_each_site(0, layout_.blocks.size(), [&](const Site& site) {
      for (int c = 0; c < channels_; ++c) {
        image[c] = window(image_[c], site);
        curvatures[c] = window(curvature_[c], site);
      }
      const PerChannel filtered = reference::filter_noise(image, curvatures, channels_, filter);
      for (int c = 0; c < channels_; ++c) {
        filtered_[c][site.index] = filtered[c];
        voxels_.filtered.strip(site.strip, c)[site.lane] = static_cast<float>(filtered[c]);
      }
    });
  }

  Sums sweep(const Round& round) override {
    std::vector<Box> next(state_.size(), Box(state_[0].size()));
    Sums sums = expect(round, round.thinning, filtered_,
                       [&](const Site& site, const reference::Expectation& expected) {
                         const double damping = state_[0][site.index] > 0 ? round.damping : 0;
                         for (std::size_t a = 0; a < next.size(); ++a)
                           next[a][site.index] = std::lerp(expected.state[a], state_[a][site.index], damping);
                       });
    state_ = std::move(next);
    return sums;
  }

  std::shared_ptr<const void> saved() const override {
    return std::make_shared<const Saved>(Saved{state_, image_, filtered_});
  }

  void resume(const std::shared_ptr<const void>& saved) override {
    std::tie(state_, image_, filtered_) = *static_cast<const Saved*>(saved.get());
  }

  Sums classify(const Round& round) override {
    return expect(round, 1, image_, [&](const Site& site, const reference::Expectation& expected) {
      store_shares(expected.fractions, site, voxels_.fractions);
      store_shares(expected.posteriors, site, voxels_.posteriors);
      for (int k = 0; k < model_.parts(); ++k)
        voxels_.parts.strip(site.strip, k)[site.lane] =
            std::lrint(expected.shares[classes_ + k] * whole_part);
      const auto share = [&](int k) { return voxels_.fractions.strip(site.strip, k)[site.lane]; };
      int largest = 0;
      for (int k = 1; k < classes_; ++k) largest = share(k) > share(largest) ? k : largest;
      voxels_.labels.strip(site.strip)[site.lane] = largest + 1;
    });
  }

 private:
  /// The mask's bounding box with a border of one voxel; 0 outside the mask.
  using Box = std::vector<double>;
  using Saved = std::tuple<std::vector<Box>, std::vector<Box>, std::vector<Box>>;

  Window window(const Box& box, const Site& site) const {
    Window around;
    reference::for_each_offset(
        [&](int dx, int dy, int dz) { around(dx, dy, dz) = box[site.index + dz * plane_ + dy * row_ + dx]; });
    return around;
  }

  template <class Visit>
  void for_each_site(std::size_t first_block, std::size_t end_block, Visit&& visit) const {
    for (std::size_t b = first_block; b < end_block; ++b) {
      cancel_.throw_if_cancelled();
      const Block& block = layout_.blocks[b];
      for (std::size_t s = block.first_strip; s < block.end_strip; ++s) {
        const Strip& strip = layout_.strips[s];
        const int y = strip.y;
        const int z = strip.z;
        for (int lane = 0; lane < strip_voxels; ++lane) {
          if (!strip.has(lane)) continue;
          const int x = static_cast<int>(block.x) + lane;
          visit(Site{x, y, z, b, s, lane, std::size_t((z + 1) * plane_ + (y + 1) * row_ + x + 1)});
        }
      }
    }
  }

  /// Each voxel counts at its own x, and at the y and z of the centre of its cell.
  template <class Measure>
  Sums sum_over_sites(Measure&& measure) const {
    Sums sums(model_, channels_);
    const auto& columns = sums.columns();
    const std::vector<double> ys = layout_.axes[1].cell_coordinates();
    const std::vector<double> zs = layout_.axes[2].cell_coordinates();
    Quantities quantities{};
    for (std::size_t cell = 0; cell < ys.size() * zs.size(); ++cell) {
      std::vector<double> in_cell(columns.size());
      for_each_site(layout_.cell_blocks[cell], layout_.cell_blocks[cell + 1], [&](const Site& site) {
        measure(site, quantities);
        const auto x = powers_of(layout_.x_coordinate(site.x));
        for (std::size_t i = 0; i < columns.size(); ++i) {
          in_cell[i] += quantities[columns[i].quantity] * x[columns[i].x_power];
        }
      });
      auto total = sums.values().begin();
      for (const double value : in_cell) {
        for (const double z : powers_of(zs[cell / ys.size()])) {
          for (const double y : powers_of(ys[cell % ys.size()])) *total++ += value * y * z;
        }
      }
    }
    return sums;
  }

  static std::array<double, Sums::powers> powers_of(double value) {
    std::array<double, Sums::powers> powers{1};
    for (int p = 1; p < Sums::powers; ++p) powers[p] = powers[p - 1] * value;
    return powers;
  }

  /// The E-step at every voxel, with the M-step's sums of the intensities in `measured`.
  template <class Store>
  Sums expect(const Round& round, int thinning, const std::vector<Box>& measured, Store&& store) const {
    const Sums index(model_, channels_);
    std::array<BiasField::Row, max_channels> rows{};
    reference::States states;
    std::size_t strip_of_rows = layout_.strips.size();
    return sum_over_sites([&](const Site& site, Quantities& quantities) {
      if (!is_visited(site.block, thinning)) return quantities.fill(0);
      PerChannel field{};
      PerChannel corrected{};
      for (int c = 0; c < channels_; ++c) {
        if (site.strip != strip_of_rows) {
          rows[c] =
              round.fields[c].row(layout_.axes[1].coordinate(site.y), layout_.axes[2].coordinate(site.z));
        }
        field[c] = std::exp(BiasField::log_field(rows[c], layout_.x_coordinate(site.x)));
        corrected[c] = filtered_[c][site.index] / field[c];
      }
      strip_of_rows = site.strip;
      reference::PerClass priors{};
      for (int k = 0; k < voxels_.given_priors.maps(); ++k)
        priors[k] = voxels_.given_priors.strip(site.strip, k)[site.lane];
      for (int k = 0; k < voxels_.atlas_priors.maps(); ++k)
        priors[k] = voxels_.atlas_priors.strip(site.strip, k)[site.lane];
      for (std::size_t a = 0; a < state_.size(); ++a) states[a] = window(state_[a], site);

      const auto expected =
          reference::e_step(model_, corrected, reference::mean_field(states, round), priors, round);
      store(site, expected);

      for (int k = 0; k < model_.component_count(); ++k) {
        const double weight = quantities[index.weight(k)] = expected.weights[k];
        PerChannel residual{};
        for (int i = 0; i < channels_; ++i) {
          residual[i] = measured[i][site.index] / field[i] - round.mixture.classes[k].centre[i];
          quantities[index.residual(k, i)] = weight * residual[i];
          for (int j = 0; j <= i; ++j)
            quantities[index.product(k, i, j)] = weight * residual[i] * residual[j];
        }
      }
    });
  }

  const Brain& brain_;
  const Layout& layout_;
  const Description& model_;
  int classes_;
  int channels_;
  CancelToken cancel_;
  std::ptrdiff_t row_;
  std::ptrdiff_t plane_;
  std::vector<Box> state_;
  std::vector<Box> image_;
  std::vector<Box> curvature_;
  std::vector<Box> filtered_;
  ReferenceVoxels voxels_;
};

}  // namespace

std::unique_ptr<VoxelWork> reference_work(const Brain& brain, const Description& model,
                                          ReferenceVoxels voxels, const CancelToken& cancel) {
  return std::make_unique<ReferenceWork>(brain, model, std::move(voxels), cancel);
}

}  // namespace mixel::model
