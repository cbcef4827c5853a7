#include "stages/cortex/parcels.hpp"

#include <algorithm>

#include "stages/totals.hpp"

namespace mixel::stages {
namespace {

int elected_region(const CortexBox& box, const Cortex& cortex, int unparcelled,
                   const CortexBox::Voxel& voxel) {
  const auto region_at = [&](const CortexBox::Voxel& there) -> int {
    const bool is_on_nucleus = box.read<Foot>(cortex.feet, there).floor == FLOOR_OTHER;
    return is_on_nucleus && unparcelled != 0 ? unparcelled
                                             : box.read<RibbonVoxel>(cortex.ribbon, there).region;
  };
  struct Candidate {
    int region;
    int votes;
  };
  std::vector<Candidate> candidates{{region_at(voxel), 0}};
  const CortexBox::Voxel foot = box.read<Foot>(cortex.feet, voxel).way();
  constexpr int side = 2 * VOTING_REACH + 1;
  for (int k = 0; k < side * side * side; ++k) {
    const CortexBox::Voxel step = CortexBox::Voxel(k % side, k / side % side, k / side / side) - VOTING_REACH;
    const CortexBox::Voxel there = voxel + step * box.steps;
    const auto other = box.read<RibbonVoxel>(cortex.ribbon, there);
    const CortexBox::Voxel between =
        box.read<Foot>(cortex.feet, there).way() + (there - voxel) * box.spacing - foot;
    if (step.square().sum() > VOTING_BALL || !other.is_cortex() || other.region == 0) continue;
    if (between.square().sum() > SAME_BANK * SAME_BANK) continue;
    if (const auto known = std::ranges::find(candidates, region_at(there), &Candidate::region);
        known != candidates.end())
      ++known->votes;
    else if (candidates.size() < MOST_CANDIDATES)
      candidates.push_back({region_at(there), 1});
  }
  return std::ranges::max_element(candidates, {}, &Candidate::votes)->region;
}

void vote_plainly(const CortexBox& box, const Cortex& cortex, const shared::Vote& vote, int unparcelled,
                  const Named& named) {
  std::vector<std::uint64_t> totals(2 * REGIONS);
  box.for_each_voxel([&](std::size_t i, const CortexBox::Voxel& voxel) {
    std::uint32_t& word = named.cortex.values<std::uint32_t>()[i];
    if (CORTEX_SHARE(word) == 0) return;
    const auto own = box.read<RibbonVoxel>(cortex.ribbon, voxel);
    const int region = elected_region(box, cortex, unparcelled, voxel);
    totals[2 * region + own.side()] += CORTEX_SHARE(word);
    word = CORTEX_WORD(CORTEX_SHARE(word), region, NAMED_REGION(word));
    if (own.is_cortex()) named.parcels.values<std::uint16_t>()[i] = vote.parcels[region][own.side()];
  });
  store_totals(totals, named.cortex_totals);
}

}  // namespace

void vote_parcels(Queue& queue, const CortexBox& box, const Cortex& cortex, const DeviceImage& vote,
                  int unparcelled, Named& named) {
  named.cortex_totals = zero_totals(2 * REGIONS);
  if (queue.is_reference())
    return vote_plainly(box, cortex, vote.values<shared::Vote>()[0], unparcelled, named);
  const compute::Reach& own = box.strips.reach;
  const compute::Reach planes = box.strips.box_planes(VOTING_REACH * box.steps[2]);
  box.run(queue, "vote_parcels", 22, 300, planes, CortexBox::four(box.spacing),
          CortexBox::four(box.steps, unparcelled), vote, reads(cortex.ribbon, planes),
          reads(cortex.feet, planes), writes(named.cortex, own), writes(named.parcels, own),
          writes(named.cortex_totals));
}

int unparcelled_region(const atlas::Regions& regions) {
  for (int region = 1; region < REGIONS; ++region) {
    const auto [structure, parcel] = regions.codes[region][0];
    if (regions.is_cortex(region) && parcel == structure) return region;
  }
  return 0;
}

}  // namespace mixel::stages
