#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <regex>

#include "device/each_device.hpp"
#include "network/inference.hpp"
#include "network/small_networks.hpp"
#include "support/thread_pool.hpp"

namespace mixel::network {
namespace {

using compute::ConvolutionVariant;
using testing::largest_difference;
using testing::on_each_device;
using testing::random_image;
using testing::SmallNetwork;

const support::Workers& workers() {
  static support::ThreadPool pool(2);
  static const support::Workers all{pool};
  return all;
}

std::string source_file(const std::string& name) {
  std::ifstream file(std::filesystem::path(MIXEL_SOURCE) / name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A null session stands for the reference.
template <class Cell>
std::vector<Cell> answer_on(device::Session* session, const Network& network, const image::Volume& image,
                            std::optional<ConvolutionVariant> variant = {}) {
  compute::Device device(session, {.network = variant});
  Queue queue(device, workers());
  return testing::answer_of<Cell>(queue, network, image);
}

/// tools/network/export.py paints the same image, and stores every seventh of PyTorch's answers.
template <class Cell>
void expect_pytorchs_answer(const std::string& name, const Network& network, std::size_t width, double unit,
                            double tolerance) {
  const Grid box = image::grid_of({width, 16, 16}, image::Affine::Identity());
  std::vector<float> voxels(box.voxels());
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    const std::size_t x = i % width;
    const std::size_t y = i / width % 16;
    const std::size_t z = i / width / 16;
    const std::size_t steps = (x / 6 + y / 5 + z / 7) % 3;
    voxels[i] = float((x * x + 3 * y * z + 5 * x * z + y) % 17) / 32 + float(steps) / 4;
  }
  const std::string bytes = source_file("tests/network/" + name + "_answer.f32");
  std::vector<float> stored(bytes.size() / sizeof(float));
  std::memcpy(stored.data(), bytes.data(), bytes.size());
  const auto expect_stored = [&](const std::vector<Cell>& answer) {
    const std::size_t outputs = network.layers.back().outputs;
    ASSERT_EQ(stored.size(), (answer.size() * outputs + 6) / 7);
    for (std::size_t k = 0; k < stored.size(); ++k)
      ASSERT_NEAR(answer[7 * k / outputs][7 * k % outputs] * unit, stored[k], tolerance) << k;
  };
  const image::Volume image{box, voxels};
  expect_stored(answer_on<Cell>(nullptr, network, image));
  on_each_device([&](device::Session& session) { expect_stored(answer_on<Cell>(&session, network, image)); });
}

TEST(Networks, TheLocatorGivesPyTorchsAnswer) {
  expect_pytorchs_answer<Whereabouts>("locator", locator(), 80, 1, 1e-3);
}

TEST(Networks, TheLabellerGivesPyTorchsAnswer) {
  expect_pytorchs_answer<Shares>("labeller", labeller(), 160, 1.0 / whole_cell, 0.55 / whole_cell);
}

TEST(Networks, HaveTheClassesThatTheyWereTrainedOn) {
  const auto names = [](const std::string& file, const std::string& from, const std::string& to,
                        const char* pattern) {
    const std::string text = source_file(file);
    const std::string list = text.substr(text.find(from), text.find(to, text.find(from)) - text.find(from));
    const std::regex name(pattern);
    return std::vector<std::string>(std::sregex_token_iterator(list.begin(), list.end(), name, 1), {});
  };
  const auto trained = names("tools/network/classes.py", "CLASSES = (", ")", "\"(\\w+)\"");
  EXPECT_EQ(trained.size(), class_count);
  EXPECT_EQ(names("cl_kernels/network/classes.h", "enum Class {", "class_count", "\n  (\\w+),"), trained);
  EXPECT_EQ(labeller().layers.back().outputs, class_count);
}

TEST(Networks, WeightsThatDoNotMatchTheLayersAreRefused) {
  for (const std::size_t bytes : {286, 290})
    EXPECT_THROW(Network("headings\nenter down image 1 16 relu -\n", std::string(bytes, '\0')), Error);
}

TEST(Convolutions, AgreeWithTheReferenceInEachShapeOfKernel) {
  const SmallNetwork floats(false);
  const SmallNetwork classes(true);
  // In the smaller box, a GPU's kernels split each item's channels, and end in part of a group.
  for (const std::array<std::size_t, 3> size : {std::array<std::size_t, 3>{40, 4, 12}, {80, 40, 8}}) {
    const image::Volume image = random_image(size);
    const auto sums = answer_on<Whereabouts>(nullptr, floats.network(), image);
    const auto shares = answer_on<Shares>(nullptr, classes.network(), image);
    on_each_device([&](device::Session& session) {
      for (const auto& variant : {compute::default_convolution(session), {4, 5, 64}, {8, 10, 1}}) {
        SCOPED_TRACE(compute::variant_name(variant));
        EXPECT_LT(
            largest_difference(sums, answer_on<Whereabouts>(&session, floats.network(), image, variant)),
            1e-4);
        EXPECT_LE(largest_difference(shares, answer_on<Shares>(&session, classes.network(), image, variant)),
                  1);
      }
    });
  }
}

TEST(Convolutions, GiveTheSameBitsAtAnyChunkSizeAndWhenStreamed) {
  const SmallNetwork small(false);
  const image::Volume image = random_image({80, 16, 200});
  for (const std::optional<ConvolutionVariant>& variant :
       {std::optional<ConvolutionVariant>(), {{4, 5, 64}}}) {
    std::map<std::string, std::vector<Whereabouts>> first;
    for (const EngineOptions& options :
         {EngineOptions{.chunk_ms = 0}, {.chunk_ms = 0.02}, {.memory_mb = 1}}) {
      on_each_device(
          [&](device::Session& session) {
            const auto answer = answer_on<Whereabouts>(&session, small.network(), image, variant);
            EXPECT_EQ(
                largest_difference(answer, first.try_emplace(session.info().name, answer).first->second), 0);
            EXPECT_EQ(session.memory().peak <= 1 << 20, options.memory_mb == 1);
          },
          options);
    }
  }
}

}  // namespace
}  // namespace mixel::network
