// The sums from which the host takes a Gauss-Newton step of an affine.

// A CPU needs many sums at once to keep busy, and a GPU many work-items.
#define TILE_ROWS (GROUP == 1 ? 8 : 1)

// A point beyond the volume, or beside a cell that is NaN, has only zeros.
INLINE void find_terms(__global const float* points, __global const float* volume, int first, int4 size,
                       float16 affine, floatv* terms) {
  floatv point[4], place[3];
  __global const float* columns =
      points + first / ITEMS_PER_BLOCK * POINT_COLUMNS * ITEMS_PER_BLOCK + first % ITEMS_PER_BLOCK;
  FOR_XYZ(a) point[a] = FLOATS_AT(columns + a * ITEMS_PER_BLOCK);
  point[3] = 1.0f;
  floatv seen = (float)first + LOAD(lane_numbers) < (float)size.w ? (floatv)1.0f : (floatv)0.0f;
  FOR_XYZ(a) {
    place[a] = times_row(ROW(affine, a), point);
    seen = place[a] == bounded(place[a], 0.0f, AXIS(size, a) - 1) ? seen : (floatv)0.0f;
  }
  Corner corner;
  find_corner_in(place, size, &corner);
  floatv v[8];
  read_around(volume, size, corner.index, v);
  const floatv* rest = corner.rest;
  const floatv rises[3] = {
      between_four(v[1] - v[0], v[3] - v[2], v[5] - v[4], v[7] - v[6], rest[1], rest[2]),
      between_four(v[2] - v[0], v[3] - v[1], v[6] - v[4], v[7] - v[5], rest[0], rest[2]),
      between_four(v[4] - v[0], v[5] - v[1], v[6] - v[2], v[7] - v[3], rest[0], rest[1])};
  FOR_XYZ(a) {
    const floatv slope = AXIS(affine.s0123, a) * rises[0] + AXIS(affine.s4567, a) * rises[1] +
                         AXIS(affine.s89ab, a) * rises[2];
    UNROLLED for (int k = 0; k < 4; ++k) terms[4 * a + k] = slope * point[k];
  }
  UNROLLED for (int k = 0; k < FEATURES; ++k) terms[MOTION_TERMS + k] =
      FLOATS_AT(columns + (3 + k) * ITEMS_PER_BLOCK);
  terms[ONE_TERM] = 1.0f;
  terms[SAMPLE_TERM] = between_eight(v, rest);
  seen = terms[SAMPLE_TERM] == terms[SAMPLE_TERM] ? seen : (floatv)0.0f;
  UNROLLED for (int k = 0; k <= SAMPLE_TERM; ++k) terms[k] = seen > 0.0f ? terms[k] : (floatv)0.0f;
}

// products[block of points][term][term], leaving out the tiles below the diagonal. `size` is the volume's,
// and then the number of points.
KERNEL void sum_products(BLOCK_RANGE, int4 size, float16 affine, __global const float* restrict points,
                         __global const float* restrict volume, __global float* restrict products) {
  __local float terms[ITEMS_PER_BLOCK][TERMS];
  OPEN_BLOCK(block);
  FOR_EACH_VECTOR(i, 0, ITEMS_PER_BLOCK) {
    floatv found[SAMPLE_TERM + 1];
    find_terms(points, volume, block * ITEMS_PER_BLOCK + i, size, affine, found);
    Floats lanes[TERMS];
    UNROLLED for (int k = 0; k < TERMS; ++k) lanes[k].all = k <= SAMPLE_TERM ? found[k] : (floatv)0.0f;
    FOR_EACH_LANE(lane) UNROLLED for (int k = 0; k < TERMS; ++k) terms[i + lane][k] = lanes[k].of[lane];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(tile, TERMS / TILE_ROWS * (TERMS / 8)) {
    const int row = tile / (TERMS / 8) * TILE_ROWS, eight = tile % (TERMS / 8);
    if (eight < row / 8) continue;
    float8 sums[TILE_ROWS];
    UNROLLED for (int k = 0; k < TILE_ROWS; ++k) sums[k] = 0.0f;
    for (int i = 0; i < ITEMS_PER_BLOCK; ++i) {
      UNROLLED for (int k = 0; k < TILE_ROWS; ++k) sums[k] += terms[i][row + k] * vload8(eight, terms[i]);
    }
    UNROLLED for (int k = 0; k < TILE_ROWS; ++k)
        vstore8(sums[k], eight, products + (block * TERMS + row + k) * TERMS);
  }
}

// totals[term][term]. A block is a row of these.
KERNEL void total_products(BLOCK_RANGE, int blocks, __global const float* restrict products,
                           __global float* restrict totals) {
  OPEN_BLOCK(row);
  FOR_EACH_IN_GROUP(column, TERMS) {
    __global const float* first = products + min(row, column) * TERMS + max(row, column);
    float total = 0.0f;
    for (int i = 0; i < blocks; ++i) total += first[i * TERMS * TERMS];
    totals[row * TERMS + column] = total;
  }
}
