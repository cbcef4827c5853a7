#include "pipeline/enhancement.hpp"

#include "pipeline/fixtures.hpp"
#include "support/thread_pool.hpp"

namespace mixel::testing {
namespace {

TEST(Enhancement, IsNotSeenInHeavyNoise) {
  const MadeUpScan head = make_scan({.whole_head = true, .voxel_mm = 2, .noise = 0.2});
  BrainMask mask;
  mask.voxels = head.tissues;
  for (std::uint8_t& voxel : mask.voxels) voxel = voxel != 0 ? 1 : 0;
  support::ThreadPool pool(1);
  EXPECT_FALSE(pipeline::extract_past_enhancement(head.view(), mask, {pool, {}}));
}

}  // namespace
}  // namespace mixel::testing
