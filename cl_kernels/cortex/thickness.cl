// The thickness of the cortex. src/stages/cortex/thickness.cpp is the reference.

// At a place in voxels: the way to it from the white surface, in mm, and then how solid it is.
INLINE float4 probe(int4 box, int first_plane, float4 spacing, __global const uchar4* ribbon,
                    __global const short4* feet, float4 place) {
  // The shift makes the place positive, so that cutting off rounds it down.
  const int4 lowest = convert_int4(place + 64.0f) - 64;
  const float4 rest = place - convert_float4(lowest);
  float4 down = (float4)(FARTHEST_FOOT, 0.0f, 0.0f, 0.0f);
  float solid = 0.0f, least = (float)FARTHEST_FOOT * FARTHEST_FOOT;
  UNROLLED for (int corner = 0; corner < 8; ++corner) {
    const int4 high = (int4)(corner & 1, corner >> 1 & 1, corner >> 2, 0), voxel = lowest + high;
    if (!lies_in(box, voxel)) continue;
    const float4 weights = high != 0 ? rest : 1.0f - rest;
    solid += weights.x * weights.y * weights.z * ribbon[AT(voxel)].y;
    const short4 foot = feet[AT(voxel)];
    const float4 way = convert_float4(foot) + (convert_float4(high) - rest) * spacing;
    const float squares = way.x * way.x + way.y * way.y + way.z * way.z;
    if (foot.w != 0 && squares < least) least = squares, down = way;
  }
  return (float4)(down.xyz * (-1.0f / UNITS_PER_MM), solid * (1.0f / WHOLE_BYTE));
}

INLINE float4 without_last(float4 way) { return (float4)(way.xyz, 0.0f); }

// `columns` gets the thickness of the column through each voxel of the middle layer, in THICKNESS_PER_MM.
KERNEL void measure_columns(STRIP_ARGUMENTS, int4 spacing, __global const uchar4* restrict ribbon,
                            __global const short4* restrict feet, __global ushort* restrict columns) {
  OPEN_STRIPS(begin, end, box.w);
  const float4 units = convert_float4((int4)(spacing.xyz, 1));
  FOR_EACH_IN_ROWS(lane, s, begin, end, STRIP) {
    const int4 voxel = voxel_of(strips[s], lane);
    if ((ribbon[AT(voxel)].w & NAMED_CORTEX) == 0) continue;
    const int4 foot = convert_int4(feet[AT(voxel)]);
    const float start = length_mm(foot);
    if (foot.w != FLOOR_WHITE || start < LOWEST_START || start > HIGHEST_START) continue;

    float4 place = convert_float4(voxel) + without_last(convert_float4(foot)) / units;
    float4 up = without_last(convert_float4(foot)) / (-UNITS_PER_MM * start);
    float thickness = 0.0f, height = 0.0f, solid = 1.0f, darkest = 1.0f, up_to_darkest = 0.0f;
    bool has_ended = false;
    NOT_VECTORISED for (int step = 1; step <= COLUMN_STEPS && !has_ended; ++step) {
      place += up * (COLUMN_STEP_MM * UNITS_PER_MM) / units;
      const float4 there = probe(box, first_plane, units, ribbon, feet, place), away = without_last(there);
      const bool is_beyond_start = step * COLUMN_STEP_MM > start;
      const float climb = (is_beyond_start ? sqrt(dot(away, away)) : step * COLUMN_STEP_MM) - height;
      if (there.w > darkest + SOLID_AGAIN) {
        thickness = up_to_darkest;
        has_ended = true;
      } else if (climb < LEAST_CLIMB * COLUMN_STEP_MM) {
        // The height rises and falls at one rate, which places its peak within the step.
        thickness += smaller(solid, there.w) * larger(climb + COLUMN_STEP_MM, 0.0f) * 0.5f;
        has_ended = true;
      } else {
        thickness += (solid + there.w) * 0.5f * smaller(climb, COLUMN_STEP_MM);
        height += climb;
        solid = there.w;
        if (solid <= darkest) darkest = solid, up_to_darkest = thickness;
        has_ended = solid == 0.0f;
        const float4 turned = is_beyond_start ? up + away / height : up;
        up = turned / sqrt(dot(turned, turned) + LEAST_TURNED);
      }
    }
    columns[AT(voxel)] = (ushort)(thickness * THICKNESS_PER_MM + 0.5f);
  }
}

// Each voxel of cortex gets the mean of the columns around its own. `steps` is the voxels in 1 mm, and then
// the maps of `thickness`. `totals` gets the sum of the columns for each region and side, and then their
// counts.
KERNEL void pool_columns(STRIP_ARGUMENTS, int4 spacing, int4 steps, __global const uchar4* restrict ribbon,
                         __global const short4* restrict feet, __global const ushort* restrict columns,
                         __global const uint* restrict cortex_shares, __global ushort* restrict thickness,
                         __global uint* totals) {
  __local uint sums[4 * REGIONS];
  OPEN_STRIPS(begin, end, box.w);
  clear_sums(sums, 4 * REGIONS);
  FOR_EACH_IN_ROWS(lane, s, begin, end, STRIP) {
    const int4 voxel = voxel_of(strips[s], lane);
    const int flags = ribbon[AT(voxel)].w, own = columns[AT(voxel)];
    if (own > 0) {
      const int k = 2 * CORTEX_REGION(cortex_shares[s * STRIP + lane]) + ((flags & ON_RIGHT) != 0);
      ADD_IN_GROUP(sums + k, own);
      ADD_IN_GROUP(sums + 2 * REGIONS + k, 1);
    }
    int sum = 0, count = 0;
    if ((flags & NAMED_CORTEX) != 0) {
      const int4 foot = convert_int4(feet[AT(voxel)]);
      const float descent = larger(1.0f - 0.5f * (LOWEST_START + HIGHEST_START) / length_mm(foot), 0.0f);
      const float4 way = convert_float4(foot) * descent / convert_float4((int4)(spacing.xyz, 1));
      const int4 centre = voxel + convert_int4(way + 64.5f) - 64;
      NOT_VECTORISED for (int k = 0; k < 27; ++k) {
        const int4 there = centre + cube_way(k) * steps;
        const int column = foot.w == FLOOR_WHITE && lies_in(box, there) ? columns[AT(there)] : 0;
        sum += column;
        count += column > 0;
      }
    }
    __global ushort* out = thickness + s * steps.w * STRIP + lane;
    out[0] = count > 0 ? sum / count : 0;
    if (steps.w == 1) continue;
    out[STRIP] = count > 0 ? THICKNESS_PER_MM : 0;
    out[2 * STRIP] = 0;
  }
  add_to_totals(sums, 4 * REGIONS, totals);
}
