// The voxels that the verdict rests on. src/stages/judge/sampling.cpp is the reference. LANES is 1.

// The packed maps of a fit, and the way to a voxel's place in them.
typedef struct {
  __constant SampleRule* rule;
  __global const int* strip_at;
  __global const uchar *labels, *lesions;
  __global const float* raw;
  int first_plane, first_strip;
} Maps;

// The voxel's strip among those in the buffers, times STRIP, plus its lane; negative if it is in no strip.
INLINE int packed_at(const Maps* maps, int4 voxel) {
  const int4 at = voxel - FOUR_OF(maps->rule->first), box = FOUR_OF(maps->rule->box);
  if (!lies_in(box * (int4)(STRIP, 1, 1, 1), at)) return -1;
  const int strip = maps->strip_at[((at.z - maps->first_plane) * box.y + at.y) * box.x + at.x / STRIP];
  return strip < 0 ? -1 : (strip - maps->first_strip) * STRIP + at.x % STRIP;
}

INLINE bool is_lesion(const Maps* maps, int i) {
  return maps->rule->has_lesions != 0 && maps->lesions[i] > WHOLE_PART / 2;
}

INLINE int label_at(const Maps* maps, int4 voxel) {
  const int i = packed_at(maps, voxel);
  return i < 0 ? 0 : maps->labels[i] == 0 && is_lesion(maps, i) ? maps->rule->classes : maps->labels[i];
}

INLINE float raw_at(const Maps* maps, int4 voxel) {
  const int i = packed_at(maps, voxel);
  return i < 0 ? NAN
               : maps->raw[(i / STRIP * maps->rule->channels + maps->rule->channel) * STRIP + i % STRIP];
}

INLINE int4 unit_step(int axis) { return (int4)(axis == 0, axis == 1, axis == 2, 0); }

// Sets the sample's surface, and returns whether it lies deep in WM.
INLINE bool look_around(const Maps* maps, int4 voxel, __global Sample* sample) {
  bool is_deep = true;
  NOT_VECTORISED for (int side = 0; side < 6; ++side) {
    const int4 step = unit_step(side / 2) * (side % 2 * 2 - 1);
    is_deep = is_deep && label_at(maps, voxel + step * maps->rule->deep[side / 2]) == 3;
    int last = 0;
    if (label_at(maps, voxel + step * maps->rule->cell[side / 2]) == 0) {
      int4 there = voxel;
      for (int label = label_at(maps, there); label != 0; label = label_at(maps, there += step)) last = label;
    }
    sample->surface[side] = last;
  }
  return is_deep;
}

KERNEL void take_samples(BLOCK_RANGE, __constant SampleRule* rule, __constant Correction* correction,
                         DISPLACEMENT_ARGUMENTS, __global const float* restrict tissues, int first_plane,
                         __global const int* restrict strip_at, int first_strip,
                         __global const uchar* restrict labels, __global const uchar* restrict lesions,
                         __global const ushort* restrict fractions, __global const float* restrict raw,
                         int first_sample, __global Sample* restrict samples) {
  OPEN_BLOCK(block);
  const Maps maps = {rule, strip_at, labels, lesions, raw, first_plane, first_strip};
  const int4 cells = FOUR_OF(rule->cells), cell = FOUR_OF(rule->cell);
  const int end = min((block + 1) * ITEMS_PER_BLOCK, cells.x * cells.y * cells.z);
  NOT_VECTORISED for (int n = block * ITEMS_PER_BLOCK + LOCAL_ID; n < end; n += GROUP) {
    __global Sample* sample = samples + (n - first_sample);
    const uint4 turns = (uint4)(CUBE_TURN(0), CUBE_TURN(1), CUBE_TURN(2), 0) * (uint)n;
    const int4 voxel =
        (FOUR_OF(rule->first_cell) + (int4)(n % cells.x, n / cells.x % cells.y, n / cells.x / cells.y, 0)) *
            cell +
        convert_int4((turns >> 16) * convert_uint4(cell) >> 16);
    const int i = packed_at(&maps, voxel), label = i < 0 ? 0 : labels[i];
    sample->label = label;
    if (label == 0) continue;

    const int4 at = voxel - FOUR_OF(rule->first);
    const float per_gain = inverse_field(field_row(&correction->field, &correction->units, at.y, at.z),
                                         x_coordinate(at.x, &correction->units));
    const float value = raw_at(&maps, voxel), corrected = (value - rule->origin) * per_gain + rule->origin;
    const float shade = (corrected - rule->base) / rule->contrast;
    float predicted = 0.0f, tissue = 0.0f;
    NOT_VECTORISED for (int k = 0; k < rule->classes; ++k) {
      const float share =
          fractions[(i / STRIP * rule->classes + k) * STRIP + i % STRIP] * (1.0f / WHOLE_SHARE);
      predicted += rule->means[k] * share;
      tissue += k * share;
    }
    const bool is_unexplained = fabs(corrected - predicted) > rule->tolerances[label - 1];
    sample->flags = (is_lesion(&maps, i) ? SAMPLE_LESION
                     : is_unexplained    ? SAMPLE_UNEXPLAINED
                                         : 0) |
                    (look_around(&maps, voxel, sample) ? SAMPLE_DEEP_WHITE : 0);

    float slope = fabs(shade - 0.5f) <= 0.25f ? 0.0f : NAN;
    NOT_VECTORISED for (int a = 0; a < 3 && slope == slope; ++a) {
      const int4 step = unit_step(a) * rule->near[a];
      slope +=
          squared((raw_at(&maps, voxel + step) - raw_at(&maps, voxel - step)) / (2.0f * rule->near_mm[a]));
    }
    const float4 place = rule->has_atlas != 0
                             ? displaced(DISPLACEMENT, mapped(&rule->to_atlas, convert_float4(voxel)))
                             : (float4)0.0f;
    FOR_XYZ(a) sample->voxel[a] = AXIS(voxel, a);
    sample->raw = value;
    sample->shade = shade;
    sample->tissue = tissue;
    sample->atlas_tissue = rule->has_atlas != 0 ? interpolated(tissues, &rule->to_tissues, place) : 0.0f;
    sample->slope = sqrt(slope) * per_gain / fabs(rule->contrast);
  }
}
