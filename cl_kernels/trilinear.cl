// Finding the cells around a place. LANES is 1 or 8.

// The lowest of the eight cells around a place, and the way from it. Beyond the grid its faces go on.
typedef struct {
  intv index;
  floatv rest[3];
} Corner;

// Each axis has at least two cells, and a float can count them all.
INLINE void find_corner(const floatv* place, const floatv* size, Corner* corner) {
  floatv cell[3];
  FOR_XYZ(a) {
    const floatv within = smaller(larger(place[a], (floatv)0.0f), size[a] - 1.0f);
    cell[a] = whole_part(smaller(within, size[a] - 2.0f));
    corner->rest[a] = within - cell[a];
  }
  corner->index = VECTOR(convert_int)((cell[2] * size[1] + cell[1]) * size[0] + cell[0]);
}

INLINE void find_corner_in(const floatv* place, int4 size, Corner* corner) {
  const floatv sizes[3] = {(floatv)(float)size.x, (floatv)(float)size.y, (floatv)(float)size.z};
  find_corner(place, sizes, corner);
}

// values[4 dz + 2 dy + dx]
INLINE void read_around(__global const float* volume, int4 size, intv index, floatv* values) {
  UNROLLED for (int row = 0; row < 4; ++row) {
    __global const float* first = volume + (row / 2 * size.y + row % 2) * size.x;
#if LANES == 1
    values[2 * row] = first[index];
    values[2 * row + 1] = first[index + 1];
#else
#define PAIR(lane) vload2(0, first + index.s##lane)
    const float16 pairs = (float16)(PAIR(0), PAIR(1), PAIR(2), PAIR(3), PAIR(4), PAIR(5), PAIR(6), PAIR(7));
    values[2 * row] = pairs.even;
    values[2 * row + 1] = pairs.odd;
#endif
  }
}

INLINE floatv between_four(floatv a, floatv b, floatv c, floatv d, floatv first_rest, floatv second_rest) {
  const floatv low = BETWEEN(a, b, first_rest), high = BETWEEN(c, d, first_rest);
  return BETWEEN(low, high, second_rest);
}

INLINE floatv between_eight(const floatv* values, const floatv* rest) {
  const floatv low = between_four(values[0], values[1], values[2], values[3], rest[0], rest[1]);
  return BETWEEN(low, between_four(values[4], values[5], values[6], values[7], rest[0], rest[1]), rest[2]);
}

// `row` is a row of an affine.
INLINE floatv times_row(float4 row, const floatv* place) {
  return row.x * place[0] + row.y * place[1] + row.z * place[2] + row.w;
}
