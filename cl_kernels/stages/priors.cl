// The priors of the anatomical model. src/stages/fit/priors.cpp is the reference, and gives the reasons.

INLINE floatv at_most_one(floatv value) { return smaller(value, (floatv)1.0f); }
INLINE floatv at_least_zero(floatv value) { return larger(value, (floatv)0.0f); }
INLINE floatv cubed(floatv value) { return value * value * value; }

// `guidance` is the first four members of stages::Guidance.
INLINE floatv gate(floatv seen, floatv least, float4 guidance) {
#pragma OPENCL FP_CONTRACT OFF
  return least + (1.0f - least) * at_most_one(seen * (guidance.x + guidance.y * seen));
}

// `priors` holds the atlas's, unless `with_atlas` is false. Nothing is fused, so that every device gives the
// same bytes.
INLINE void blend(const floatv* seen, floatv shade, float4 guidance, float most_outside, bool with_atlas,
                  floatv* priors) {
#pragma OPENCL FP_CONTRACT OFF
#define BLEND(map, own, share) (with_atlas ? (own) * (share) + priors[map] * (1.0f - (share)) : (own))
  floatv in_nuclei = 0.0f;
  UNROLLED for (int k = 0; k < 4; ++k) {
    in_nuclei += seen[SEEN_THALAMUS + k];
    priors[PRIOR_THALAMUS + k] =
        BLEND(PRIOR_THALAMUS + k, NUCLEUS_PRIOR(k) * cubed(seen[SEEN_THALAMUS + k]), NUCLEUS_SHARE(k));
  }
  const floatv free = cubed(at_least_zero(1.0f - in_nuclei));
  const floatv in_stem = bounded((seen[SEEN_STEM] - 0.2f) * 2.5f, 0.0f, 1.0f);
  const floatv off_ventricle = 1.0f - 0.9f * seen[SEEN_VENTRICLE],
               by_ventricle = at_most_one(3.0f * seen[SEEN_VENTRICLE]);
  const floatv pale = seen[SEEN_WHITE] + seen[SEEN_STEM] + in_nuclei;
  const floatv beyond = seen[SEEN_NOT_BRAIN] + seen[SEEN_FLUID] - seen[SEEN_VENTRICLE];
  const intv is_dura = seen[SEEN_NOT_BRAIN] > 0.08f + 3.5f * (seen[SEEN_GREY] + pale);
  const intv is_vessel = (shade - seen[SEEN_GREY] - 2.0f * pale > 1.4f) & (beyond > 0.15f);
  const floatv is_brain = (is_dura | is_vessel | (beyond > most_outside)) ? (floatv)0.0f : (floatv)1.0f;
  const floatv least = OUTER_FLOOR + guidance.z * cubed(at_least_zero(1.0f - beyond));

  priors[PRIOR_GM] = is_brain *
                     BLEND(PRIOR_GM, free * (1.0f - 0.6f * in_stem) * off_ventricle, TISSUE_SHARE) *
                     gate(seen[SEEN_GREY] + 0.6f * seen[SEEN_STEM] + 0.2f * in_nuclei, least, guidance);
  const floatv in_white = BLEND(PRIOR_WM, WM_PRIOR * free * (1.0f - in_stem) * off_ventricle, TISSUE_SHARE) *
                          gate(pale, least, guidance);
  priors[PRIOR_WM] = is_brain * larger(guidance.w * in_white, 0.01f * in_nuclei);
  priors[PRIOR_STEM] = is_brain * BLEND(PRIOR_STEM, free * in_stem, TISSUE_SHARE);
  const floatv in_fluid =
      BLEND(PRIOR_CSF, larger(CSF_PRIOR * (1.0f - in_nuclei), by_ventricle), TISSUE_SHARE);
  priors[PRIOR_CSF] = larger(
      in_fluid * gate(seen[SEEN_FLUID] + seen[SEEN_NOT_BRAIN], (floatv)CSF_FLOOR, guidance), (floatv)0.02f);
  priors[PRIOR_WALL] = BLEND(PRIOR_WALL, free * by_ventricle, TISSUE_SHARE);
  priors[PRIOR_LESION] = seen[SEEN_LESION];
  UNROLLED for (int map = 0; map < PRIOR_COUNT; ++map) priors[map] =
      whole_part(255.0f * at_most_one(priors[map]) + 0.5f);
}

// `marks` has a bit for each voxel of the strip that is a lesion, and then one for each that is doubtful.
INLINE void impose(int marks, int first_lane, floatv* priors) {
  priors[PRIOR_LESION] = 0.0f;
  if (marks == 0) return;
  const intv own = (intv)marks >> (first_lane + VECTOR(convert_int)(LOAD(lane_numbers)));
  floatv nuclei = 0.0f;
  UNROLLED for (int map = PRIOR_THALAMUS; map < PRIOR_LESION; ++map) nuclei += priors[map];
  const intv is_white =
      ((own & 1 << STRIP) != 0) & ((float)NUCLEI_WEIGHT * nuclei <= priors[PRIOR_WM] + priors[PRIOR_STEM]);
  priors[PRIOR_GM] = is_white ? (floatv)0.0f : priors[PRIOR_GM];
  priors[PRIOR_WALL] = is_white ? (floatv)255.0f : priors[PRIOR_WALL];
  UNROLLED for (int map = 0; map < PRIOR_COUNT; ++map) priors[map] =
      (own & 1) != 0 ? (floatv)(map == PRIOR_LESION ? 255.0f : 0.0f) : priors[map];
}

INLINE floatv bytes_at(__global const uchar* address) {
  return VECTOR(convert_float)(ALIGNED(uchar, address));
}

// `box` is the width and the rows of the layout's box, its strips, and a bit each for whether `appearance`
// and `marks` are given. Without `appearance` there is no atlas yet, and without `marks` the lesions may
// still be anywhere.
KERNEL void blend_priors(BLOCK_RANGE, int4 box, float4 guidance, float most_outside, int first_strip,
                         __global const ushort4* restrict strips, __global const uchar* restrict seen_maps,
                         __global const int* restrict marks, __global uchar* restrict prior_maps,
                         int first_plane, __global const float* restrict appearance) {
  OPEN_STRIPS(begin, end, box.z);
  const bool has_atlas = (box.w & 1) != 0, has_marks = (box.w & 2) != 0;
  FOR_EACH_VECTOR(i, begin * STRIP, end * STRIP) {
    const int s = i / STRIP, lane = i % STRIP;
    floatv seen[SEEN_COUNT], priors[PRIOR_COUNT], shade = 0.0f;
    UNROLLED for (int map = 0; map < SEEN_COUNT; ++map) seen[map] =
        bytes_at(seen_maps + (s * SEEN_COUNT + map) * STRIP + lane) * (1.0f / 255);
    __global uchar* own = prior_maps + s * PRIOR_COUNT * STRIP + lane;
    UNROLLED for (int map = 0; map < PRIOR_COUNT; ++map) priors[map] = 0.0f;
    if (has_atlas) {
      UNROLLED for (int map = 0; map < PRIOR_COUNT; ++map) priors[map] =
          bytes_at(own + map * STRIP) * (1.0f / 255);
      const ushort4 strip = strips[s];
      shade =
          ALIGNED(float, appearance + ((strip.z - first_plane) * box.y + strip.y) * box.x + strip.x + lane);
    }
    blend(seen, shade, guidance, most_outside, has_atlas, priors);
    if (has_marks) impose(marks[s], lane, priors);
    UNROLLED for (int map = 0; map < PRIOR_COUNT; ++map) ALIGNED(uchar, own + map * STRIP) =
        VECTOR(convert_uchar)(VECTOR(convert_int)(priors[map]));
  }
}

// `box` begins as above, and ends in the Paint. `map` is the channel and the number of channels. `shading` is
// GM's mean, and the shades for each unit towards CSF and towards WM. `packed` is the intensities, or for
// PAINT_FRACTIONS the fractions.
KERNEL void paint(BLOCK_RANGE, int4 box, int4 map, float4 shading, __constant Correction* correction,
                  int first_strip, __global const ushort4* restrict strips,
                  __global const uchar* restrict packed, __global const uchar* restrict seen_maps,
                  int first_plane, __global float* restrict image) {
  OPEN_STRIPS(begin, end, box.z);
  __constant Units* units = &correction->units;
  FOR_EACH_VECTOR(i, begin * STRIP, end * STRIP) {
    const int s = i / STRIP, lane = i % STRIP;
    const ushort4 strip = strips[s];
    floatv value;
    if (box.w == PAINT_FRACTIONS) {
      __global const ushort* shares = (__global const ushort*)packed + s * 3 * STRIP + lane;
      value = (VECTOR(convert_float)(ALIGNED(ushort, shares + STRIP)) +
               2.0f * VECTOR(convert_float)(ALIGNED(ushort, shares + 2 * STRIP))) *
              (1.0f / WHOLE_SHARE);
    } else {
      const floatv raw = ALIGNED(float, (__global const float*)packed + (s * map.y + map.x) * STRIP + lane);
      value = (raw - units->origin[0]) * units->inverse_unit[0] *
              inverse_field(field_row(&correction->field, units, strip.y, strip.z),
                            x_coordinate(strip.x + lane, units));
      if (box.w == PAINT_SHADES) {
        value -= shading.x;
        value = 1.0f + bounded(value * shading.y, -1.0f, 0.0f) + bounded(value * shading.z, 0.0f, 1.5f);
      } else if (box.w == PAINT_WHITE) {
        __global const uchar* seen = seen_maps + s * SEEN_COUNT * STRIP + lane;
        const intv is_white = (bytes_at(seen + SEEN_WHITE * STRIP) >= (float)PURE_WHITE) &
                              (bytes_at(seen + SEEN_LESION * STRIP) <= (float)HEALTHY_WHITE);
        value = is_white ? value : (floatv)0.0f;
      }
      value = raw == raw ? value : (floatv)0.0f;
    }
    ALIGNED(float, image + ((strip.z - first_plane) * box.y + strip.y) * box.x + strip.x + lane) = value;
  }
}
