#include <gmock/gmock.h>

#include <set>

#include "measure/roofline/synthetic_brain.hpp"
#include "mixel/engine.hpp"

namespace mixel::roofline {
namespace {

TEST(SyntheticAnatomy, GivesWorkToTheRegistrationAndTheAnatomicalSweep) {
  const SyntheticBrain brain = synthetic_anatomy(64);
  const Result result = Engine().analyse(ImageView(brain.voxels.data(), brain.grid));
  ASSERT_TRUE(result.anatomy);
  std::set<std::string> counted;
  for (const Span& span : result.profile.spans) {
    if (span.kind == Span::Kind::kernel && span.bytes > 0 && span.flops > 0) counted.insert(span.name);
  }
  EXPECT_THAT(counted,
              ::testing::IsSupersetOf({"sum_products", "total_products", "start_field", "advance_field",
                                       "pool_differences", "find_offsets", "pool_forces", "store_field",
                                       "warp_maps", "sweep", "classify"}));
}

}  // namespace
}  // namespace mixel::roofline
