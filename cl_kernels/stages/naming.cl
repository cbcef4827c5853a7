// Dealing each voxel's shares out to regions. src/stages/name/reference.cpp is the reference.

INLINE int nearest_parcel(__global const Vote* vote, __global const uchar* grey_territories, int place,
                          int otherwise) {
  const int4 size = FOUR_OF(vote->size),
             voxel = (int4)(place % size.x, place / size.x % size.y, place / size.x / size.y, 0);
  int found = 0;
  for (int step = 1; step <= FARTHEST_PARCEL && found == 0; ++step) {
    int least_axes = 4;
    NOT_VECTORISED for (int k = 0; k < 27; ++k) {
      const int4 way = (int4)(k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1, 0), there = voxel + way * step;
      const int axes = way.x * way.x + way.y * way.y + way.z * way.z;
      if (axes >= least_axes || !lies_in(size, there)) continue;
      const int region = grey_territories[index_in(size, there)];
      if (vote->class_of[region] == cortex) found = region, least_axes = axes;
    }
  }
  return found != 0 ? found : otherwise;
}

INLINE float share_around(__global const uchar* shares, int4 size, Around* around, int kind) {
  float sum = 0.0f;
  FOR_EACH_AROUND((*around), size, index, weight, sum += weight * shares[index * SHARE_BYTES + kind])
  return sum * (1.0f / WHOLE_CELL);
}

// The class that takes a tissue's share of a voxel from the region `own`, or `outside` if none does.
INLINE int winner_against(__global const Vote* vote, int tissue, int own, __global const uchar* shares,
                          int4 size, float4 cell) {
  Around around;
  find_around(size, cell, &around);
  const int kind = vote->class_of[own];
  float best = 1.0f;
  if (kind == hippocampus) {
    const float fluid =
        share_around(shares, size, &around, csf) + share_around(shares, size, &around, temporal_horn);
    if (fluid < LEAST_ADJOINING_FLUID) best = HIPPOCAMPAL_TERRITORY;
  }
  best += vote->weights[tissue][kind] * share_around(shares, size, &around, kind);
  int winner = outside;
  for (uint rivals = vote->rivals[tissue][own]; rivals != 0; rivals &= rivals - 1) {
    const int rival = 31 - clz(rivals & -rivals);
    const float score = vote->weights[tissue][rival] * share_around(shares, size, &around, rival);
    if (score > best) best = score, winner = rival;
  }
  return winner;
}

// `cells` is the labelling's size and then the number of strips. `places` is Warp::nearest. `totals` is
// Named::totals. `to_cell` ends in whether `parcels` and `cortex_shares` are wanted, and
// whether there is `forced`.
KERNEL void name_voxels(BLOCK_RANGE, int4 cells, float16 to_cell, __global const Vote* restrict vote,
                        __global const uchar* restrict territories, __global const uchar* restrict shares,
                        __global const uint* restrict contenders, int first_strip,
                        __global const ushort4* restrict strips, __global const int* restrict places,
                        __global const ushort* restrict forced, __global const uchar* restrict labels,
                        __global const ushort* restrict fractions, __global const uchar* restrict parts,
                        __global uchar* restrict structures, __global ushort* restrict parcels,
                        __global uint* restrict cortex_shares, __global uchar* restrict lesions,
                        __global uint* totals) {
  __local uint sums[2 * REGIONS];
  OPEN_STRIPS(begin, end, cells.w);
  clear_sums(sums, 2 * REGIONS);
  const int territory_voxels = vote->size[0] * vote->size[1] * vote->size[2];
  FOR_EACH_IN_ROWS(lane, s, begin, end, STRIP) {
    const int i = s * STRIP + lane, main_tissue = labels[i] - 1, place = places[i] >> 1;
    const int by_user = to_cell.sd > 0.0f ? forced[i] : 0, side = (by_user != 0 ? by_user : places[i]) & 1;
    __global const uchar* own_parts = parts + s * (PRIOR_WALL - PRIOR_THALAMUS) * STRIP + lane;
    int named = 0, largest_part = 0, of_cortex = 0, cortex_region = 0;
    const float4 cell = times_rows(to_cell, convert_float4(strips[s])) + (float)lane * to_cell.s0488;
    // The subject's rows cross the atlas's, so a CPU cannot foresee these reads.
    const int place_ahead = places[min(i + 2 * STRIP, end * STRIP - 1)] >> 1;
    UNROLLED for (int tissue = 0; tissue < 3; ++tissue)
        PREFETCH(territories + tissue * territory_voxels + place_ahead);
    if (main_tissue >= 0) {
      const uint contending = contenders[index_in(cells, convert_int4(within_grid(cells, cell) + 0.5f))];
      NOT_VECTORISED for (int tissue = 0; tissue < 3; ++tissue) {
        const int whole = fractions[(s * 3 + tissue) * STRIP + lane];
        if (whole == 0) continue;
        int region = territories[tissue * territory_voxels + place], share = whole;
        bool seeks_parcel = false;
        if (whole > LEAST_VOTED && (contending & vote->rivals[tissue][region]) != 0) {
          const int winner = winner_against(vote, tissue, region, shares, cells, cell);
          if (winner != outside) region = vote->region_of[winner];
          seeks_parcel = winner == cortex;
        }
        if (by_user != 0 && vote->structures[region][side] != vote->structures[by_user >> 1][side]) {
          region = by_user >> 1;
          seeks_parcel = vote->class_of[region] == cortex;
        }
        if (seeks_parcel) region = nearest_parcel(vote, territories + territory_voxels, place, region);
        // The nuclei are parts of GM, and the lesions of WM.
        const int first_part = tissue == 1 ? 0 : PART_REGIONS - 1,
                  end_part = tissue == 0 ? 0 : PART_REGIONS - (tissue == 1);
        NOT_VECTORISED for (int part = first_part; part < end_part; ++part) {
          if (own_parts[part * STRIP] == 0) continue;
          const int taken = min(share, own_parts[part * STRIP] * WHOLE_SHARE / WHOLE_PART);
          ADD_IN_GROUP(sums + 2 * (1 + part) + side, taken);
          share -= taken;
          if (tissue == main_tissue && taken > largest_part) largest_part = taken, named = 1 + part;
        }
        ADD_IN_GROUP(sums + 2 * region + side, share);
        if (tissue == main_tissue && share > largest_part) named = region;
        if (to_cell.sc > 0.0f && vote->class_of[region] == cortex) of_cortex += share, cortex_region = region;
      }
    }
    structures[i] = vote->structures[named][side];
    if (to_cell.sc > 0.0f) {
      parcels[i] = vote->parcels[named][side];
      cortex_shares[i] = CORTEX_WORD(of_cortex, cortex_region, named);
    }
    lesions[i] = own_parts[(PART_REGIONS - 1) * STRIP];
  }
  add_to_totals(sums, 2 * REGIONS, totals);
}
