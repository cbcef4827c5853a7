// The evidence of a lesion in each voxel. src/stages/lesions/evidence.cpp is the reference.

// The corrected image under a Gaussian that takes off the noise of a single voxel. `first` is the index of
// the first voxel in the buffer.
INLINE float smoothed(__global const float* image, int first, __constant LesionRule* rule, int4 voxel) {
  const int4 size = FOUR_OF(rule->to_atlas.size);
  const int4 low = max(voxel - 1, (int4)0), high = min(voxel + 1, size - 1);
  float sum = 0.0f, total = 0.0f;
  for (int z = low.z; z <= high.z; ++z) {
    for (int y = low.y; y <= high.y; ++y) {
      const float weight = (y != voxel.y ? rule->sides[1] : 1.0f) * (z != voxel.z ? rule->sides[2] : 1.0f);
      __global const float* row = image + ((z * size.y + y) * size.x - first);
      const float left = low.x < voxel.x ? rule->sides[0] : 0.0f,
                  right = high.x > voxel.x ? rule->sides[0] : 0.0f;
      sum += weight * (left * row[low.x] + row[voxel.x] + right * row[high.x]);
      total += weight * (left + 1.0f + right);
    }
  }
  return sum / total;
}

INLINE float brightest_line(__global const float* image, int first, __constant LesionRule* rule, int4 voxel) {
  float brightest = 0.0f, sum = 0.0f;
  NOT_VECTORISED for (int end = 0; end < 26; ++end) {
    const int line = end / 2;
    const int4 there = voxel + (int4)(line % 3 - 1, line / 3 % 3 - 1, line / 9 - 1, 0) *
                                   FOUR_OF(rule->steps) * (end % 2 * 2 - 1);
    if (end % 2 == 0) sum = 0.0f;
    if (lies_in(FOUR_OF(rule->to_atlas.size), there)) sum += smoothed(image, first, rule, there);
    if (end % 2 == 1 && 0.5f * sum > brightest) brightest = 0.5f * sum;
  }
  return brightest;
}

INLINE float ventricles_around(__global const float* ventricles, __constant GridMap* to_cell, float4 voxel) {
  const int4 size = FOUR_OF(to_cell->size);
  const float4 place = mapped(to_cell, voxel);
  const int4 nearest = convert_int4(place + 0.5f);
  const int4 low = max(nearest - VENTRICLE_REACH, (int4)0), end = min(nearest + VENTRICLE_REACH + 1, size);
  const float variance = VENTRICLE_DEVIATION * VENTRICLE_DEVIATION;
  float sum = 0.0f;
  for (int z = low.z; z < end.z; ++z) {
    for (int y = low.y; y < end.y; ++y) {
      NOT_VECTORISED for (int x = low.x; x < end.x; ++x) {
        const float share = ventricles[(z * size.y + y) * size.x + x];
        const float4 apart = (float4)(x, y, z, 0.0f) - place;
        if (share > 0.0f) sum += share * exp2(dot(apart, apart) * (-0.5f * M_LOG2E_F / variance));
      }
    }
  }
  return sum / (2.0f * M_PI_F * variance * sqrt(2.0f * M_PI_F * variance));
}

// `flags` gets a bit for each voxel of a strip that is above the edge's threshold, and then one for each
// seed.
KERNEL void weigh_lesions(BLOCK_RANGE, __constant LesionRule* rule, DISPLACEMENT_ARGUMENTS,
                          __global const uchar* restrict atlas_priors,
                          __global const float* restrict ventricles,
                          __global const float* restrict white_sums,
                          __global const float* restrict white_shares, int first_strip,
                          __global const ushort4* restrict strips, __global const uchar* restrict seen_maps,
                          __global uint* restrict flags, int first_plane,
                          __global const float* restrict image, __global const float* restrict appearance) {
  __local uint found[STRIPS_PER_BLOCK];
  OPEN_STRIPS(begin, end, rule->strips);
  FOR_EACH_IN_GROUP(k, STRIPS_PER_BLOCK) found[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int4 size = FOUR_OF(rule->to_atlas.size);
  const int first = first_plane * size.x * size.y;
  FOR_EACH_IN_ROWS(lane, s, begin, end, STRIP) {
    __global const uchar* seen = seen_maps + s * SEEN_COUNT * STRIP + lane;
    const int share = seen[SEEN_LESION * STRIP];
    if (share <= LEAST_LESION_SHARE) continue;
    const int4 strip = convert_int4(strips[s]), voxel = (int4)(strip.x + lane, strip.yz, 0);
    if ((strip.w >> lane & 1) == 0 || (rule->in_flair == 0 && seen[SEEN_FLUID * STRIP] > share)) continue;

    const float4 place = convert_float4(voxel);
    const float level = (interpolated(white_sums, &rule->to_white, place) + IMAGINED_WHITE * rule->white) /
                        (interpolated(white_shares, &rule->to_white, place) + IMAGINED_WHITE);
    const float value = smoothed(image, first, rule, voxel), own = (value / level - 1.0f) / rule->unit;
    if (!(own >= LEAST_STANDING_OUT)) continue;
    const float probability = share * (1.0f / WHOLE_CELL);
    float evidence = LOGIT_WEIGHT * log((probability + 0.01f) / (1.01f - probability));
    if (rule->in_flair != 0) {
      if ((1.0f + SPOT_WEIGHT) * own + evidence + DARKNESS_WEIGHT < EDGE_EVIDENCE) continue;
      const float shade = appearance[index_in(size, voxel) - first];
      evidence += own +
                  SPOT_WEIGHT * (value - brightest_line(image, first, rule, voxel)) / level / rule->unit +
                  DARKNESS_WEIGHT * (rule->has_t1 != 0 ? clamp(2.0f - shade, 0.0f, 1.0f) : USUAL_DARKNESS);
    } else {
      evidence += min(own, MOST_WITHOUT_FLAIR);
    }
    if (!(evidence > (rule->in_flair != 0 ? EDGE_EVIDENCE : EDGE_WITHOUT_FLAIR))) continue;

    float excess = evidence - (rule->in_flair != 0 ? SEED_EVIDENCE : SEED_WITHOUT_FLAIR);
    if (excess > 0.0f) {
      const int4 atlas = FOUR_OF(rule->to_prior.size);
      Around around;
      find_around(atlas, mapped(&rule->to_prior, displaced(DISPLACEMENT, mapped(&rule->to_atlas, place))),
                  &around);
      float prior = 0.0f;
      FOR_EACH_AROUND(around, atlas, index, weight,
                      prior += weight * atlas_priors[index * BYTE_MAPS + PRIOR_LESION])
      excess -= ATLAS_DOUBT * (1.0f - prior * (1.0f / 255));
    }
    const bool is_seed = excess > 0.0f && excess > VENTRICLE_DOUBT * sqrt(ventricles_around(
                                                                         ventricles, &rule->to_cell, place));
    ADD_IN_GROUP(found + (s - begin), (is_seed ? 1U << STRIP | 1U : 1U) << lane);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(k, end - begin) flags[begin + k] = found[k];
  // Without this, PoCL 3.1 takes every work-item into that loop if the first one enters it.
  barrier(CLK_LOCAL_MEM_FENCE);
}
