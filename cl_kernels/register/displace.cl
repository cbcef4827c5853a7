// Reading a stored displacement at a vector of places. LANES is 1 or 8.

INLINE float8 pair_of_shifts(__global const short* shifts, int cell) {
  return convert_float8(vload8(0, shifts + 4 * cell));
}

// Both are in mm.
INLINE void find_shift(DISPLACEMENT_ARGUMENTS, const floatv* place, floatv* shift) {
  const float4 whole = lattices.s0123, whole_size = lattices.s4567, part = lattices.s89ab,
               part_size = lattices.scdef;
  if (whole_size.x == 0.0f) {
    FOR_XYZ(a) shift[a] = 0.0f;
    return;
  }
  floatv cell[3], size[3], in_part = 1.0f;
  FOR_XYZ(a) {
    cell[a] = (place[a] - AXIS(part, a)) * part.w;
    in_part = cell[a] == bounded(cell[a], 0.0f, AXIS(part_size, a) - 1) ? in_part : (floatv)0.0f;
  }
  FOR_XYZ(a) {
    cell[a] = in_part > 0.0f ? cell[a] : (place[a] - AXIS(whole, a)) * whole.w;
    size[a] = in_part > 0.0f ? (floatv)AXIS(part_size, a) : (floatv)AXIS(whole_size, a);
  }
  Corner corner;
  find_corner(cell, size, &corner);
  Ints firsts, rows, planes;
  Floats rests[3];
  float4 steps[LANES];
  firsts.all = corner.index;
  const Floats parts = {in_part};
  rows.all = VECTOR(convert_int)(size[0]);
  planes.all = VECTOR(convert_int)(size[0] * size[1]);
  FOR_XYZ(a) rests[a].all = corner.rest[a];
  FOR_EACH_LANE(lane) {
    __global const short* shifts = parts.of[lane] > 0.0f ? part_shifts : whole_shifts;
    float8 in_plane[2];
    UNROLLED for (int dz = 0; dz < 2; ++dz) {
      const int first = firsts.of[lane] + dz * planes.of[lane];
      const float8 front = pair_of_shifts(shifts, first);
      in_plane[dz] = BETWEEN(front, pair_of_shifts(shifts, first + rows.of[lane]), rests[1].of[lane]);
    }
    const float8 pair = BETWEEN(in_plane[0], in_plane[1], rests[2].of[lane]);
    steps[lane] = BETWEEN(pair.lo, pair.hi, rests[0].of[lane]);
  }
#if LANES == 1
  FOR_XYZ(a) shift[a] = AXIS(steps[0], a);
#else
  const float16 low = (float16)(steps[0], steps[1], steps[2], steps[3]);
  const float16 high = (float16)(steps[4], steps[5], steps[6], steps[7]);
  shift[0] = (float8)(low.s048c, high.s048c);
  shift[1] = (float8)(low.s159d, high.s159d);
  shift[2] = (float8)(low.s26ae, high.s26ae);
#endif
  FOR_XYZ(a) shift[a] *= 1.0f / STEPS_PER_MM;
}
