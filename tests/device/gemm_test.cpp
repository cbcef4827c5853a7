#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <random>
#include <vector>

#include "device/each_device.hpp"
#include "device/scheduler.hpp"
#include "device/state.hpp"

namespace mixel::device {
namespace {

using mixel::testing::on_each_device;

std::vector<float> multiplied_on_host(std::vector<float> memory, const Gemm& product) {
  const auto at = [&](const Matrix& matrix, std::size_t row, std::size_t column) -> float& {
    if (matrix.transposed) std::swap(row, column);
    return memory[matrix.offset + row * matrix.stride + column];
  };
  for (std::size_t i = 0; i < product.m; ++i) {
    for (std::size_t j = 0; j < product.n; ++j) {
      double sum = product.accumulate ? at(product.c, i, j) : 0;
      for (std::size_t l = 0; l < product.k; ++l) sum += double{at(product.a, i, l)} * at(product.b, l, j);
      at(product.c, i, j) = static_cast<float>(sum);
    }
  }
  return memory;
}

std::vector<float> multiplied_on_device(Session& session, std::vector<float> memory, Gemm product) {
  const Buffer buffer = session.allocate(memory.size() * sizeof(float));
  product.a.buffer = product.b.buffer = product.c.buffer = &buffer;
  Scheduler scheduler(session);
  scheduler.write(buffer, 0, memory.data(), buffer.bytes());
  scheduler.gemm(product);
  scheduler.read(buffer, 0, memory.data(), buffer.bytes());
  scheduler.finish();
  return memory;
}

void check_products(Session& session) {
  auto warming = std::async(std::launch::async, [&] { session.warm_up_gemm(); });
  std::mt19937 random(1);
  std::vector<float> memory(30000);
  for (float& value : memory) value = std::uniform_real_distribution<float>(-1, 1)(random);

  for (unsigned trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    const bool transposed = trial % 2 == 1;
    const auto side = [&] { return std::size_t{1 + random() % 90}; };
    const Gemm product{.m = side(),
                       .n = side(),
                       .k = side(),
                       .a = {.offset = 3, .stride = 91, .transposed = transposed},
                       .b = {.offset = 10001, .stride = 95, .transposed = transposed},
                       .c = {.offset = 20002, .stride = 90},
                       .accumulate = trial >= 4};
    const std::vector<float> result = multiplied_on_device(session, memory, product);
    ASSERT_THAT(result,
                ::testing::Pointwise(::testing::FloatNear(1e-4F), multiplied_on_host(memory, product)));
    ASSERT_EQ(result, multiplied_on_device(session, memory, product));
  }
  warming.get();

  const Gemm packed{.m = 5,
                    .n = 3,
                    .k = 7,
                    .a = {.transposed = true},
                    .b = {.offset = 100, .transposed = true},
                    .c = {.offset = 200}};
  Gemm spelt_out = packed;
  spelt_out.a.stride = 5;
  spelt_out.b.stride = 7;
  spelt_out.c.stride = 3;
  EXPECT_EQ(multiplied_on_device(session, memory, packed), multiplied_on_device(session, memory, spelt_out));
}

TEST(Gemm, AgreesWithTheHostAndWithItself) { on_each_device(check_products); }

TEST(Gemm, ThinProductAgreesWhateverWasInItsResult) {
  on_each_device([](Session& session) {
    std::mt19937 random(2);
    for (unsigned trial = 0; trial < 16; ++trial) {
      SCOPED_TRACE(trial);
      const std::size_t columns = 1 + trial;
      const Gemm product{.m = 1 + random() % 90,
                         .n = columns,
                         .k = 1 + random() % 90,
                         .a = {.offset = 3, .stride = 91, .transposed = trial % 2 == 1},
                         .b = {.offset = 10001, .stride = 95, .transposed = trial % 2 == 1},
                         .c = {.offset = 20002, .stride = columns},
                         .accumulate = trial % 3 == 0};
      std::vector<float> memory(21000);
      for (float& value : memory) value = std::uniform_real_distribution<float>(-1, 1)(random);
      if (!product.accumulate) std::fill_n(&memory[product.c.offset], product.m * columns, std::nanf(""));
      ASSERT_THAT(multiplied_on_device(session, memory, product),
                  ::testing::Pointwise(::testing::FloatNear(1e-4F), multiplied_on_host(memory, product)));
    }
  });
}

TEST(Gemm, AgreesWithoutClblast) {
  on_each_device([](Session& session) {
    session.state().multiplier = eigen_multiplier();
    check_products(session);
  });
}

}  // namespace
}  // namespace mixel::device
