// Dealing the cortex out to parcels. src/stages/cortex/parcels.cpp is the reference.

// `steps` is the voxels in 1 mm, and then the region of cortex that is in no parcel, or 0. `cortex_shares`
// gets each voxel's new region, and `parcels` its code where it is named cortex.
KERNEL void vote_parcels(STRIP_ARGUMENTS, int4 spacing, int4 steps, __global const Vote* restrict vote,
                         __global const uchar4* restrict ribbon, __global const short4* restrict feet,
                         __global uint* restrict cortex_shares, __global ushort* restrict parcels,
                         __global uint* totals) {
#define REGION_OF(cell, foot) ((foot).w == FLOOR_OTHER && steps.w != 0 ? steps.w : (cell).z)
  __local uint sums[2 * REGIONS];
  OPEN_STRIPS(begin, end, box.w);
  clear_sums(sums, 2 * REGIONS);
  FOR_EACH_IN_ROWS(lane, s, begin, end, STRIP) {
    const int i = s * STRIP + lane, share = CORTEX_SHARE(cortex_shares[i]);
    if (share == 0) continue;
    const int4 voxel = voxel_of(strips[s], lane);
    const uchar4 own = ribbon[AT(voxel)];
    const int4 foot = convert_int4(feet[AT(voxel)]);
    int4 candidates = (int4)(REGION_OF(own, foot), 0, 0, 0), votes = 0;
    for (int z = -VOTING_REACH; z <= VOTING_REACH; ++z) {
      for (int y = -VOTING_REACH; y <= VOTING_REACH; ++y) {
        UNROLLED for (int x = -VOTING_REACH; x <= VOTING_REACH; ++x) {
          const int4 way = (int4)(x, y, z, 0) * steps;
          if (x * x + y * y + z * z > VOTING_BALL || !lies_in(box, voxel + way)) continue;
          const uchar4 other = ribbon[AT(voxel + way)];
          if ((other.w & NAMED_CORTEX) == 0 || other.z == 0) continue;
          const int4 other_foot = convert_int4(feet[AT(voxel + way)]);
          if (squared_length(other_foot + way * spacing - foot) > SAME_BANK * SAME_BANK) continue;
          const int region = REGION_OF(other, other_foot);
          if (region != candidates.x) {
            if (candidates.y == 0) candidates.y = region;
            if (region != candidates.y && candidates.z == 0) candidates.z = region;
            if (region != candidates.y && region != candidates.z && candidates.w == 0) candidates.w = region;
          }
          votes += candidates == region ? (int4)1 : (int4)0;
        }
      }
    }
    int winner = candidates.x, most = votes.x;
    UNROLLED for (int k = 1; k < MOST_CANDIDATES; ++k) {
      if (OF_FOUR(votes, k) > most) most = OF_FOUR(votes, k), winner = OF_FOUR(candidates, k);
    }
    const int side = (own.w & ON_RIGHT) != 0;
    ADD_IN_GROUP(sums + 2 * winner + side, share);
    cortex_shares[i] = CORTEX_WORD(share, winner, NAMED_REGION(cortex_shares[i]));
    if ((own.w & NAMED_CORTEX) != 0) parcels[i] = vote->parcels[winner][side];
  }
  add_to_totals(sums, 2 * REGIONS, totals);
}
