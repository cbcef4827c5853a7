// The registration of one person's scans to their mean. src/registration/group_passes.hpp states what these
// compute. A field has a float4 at each node: its shift in mm, and its gain less 1.

#define CELL_OF(i, j, k, size) (((k) * (size).y + (j)) * (size).x + (i))

INLINE float4 field_at(__global const float4* field, int4 nodes, int4 cell) {
  const float4 last = convert_float4(nodes - 1);
  const float4 place = clamp(convert_float4(cell - NODE_CELLS / 2) * (1.0f / NODE_CELLS), (float4)0.0f, last);
  const int4 corner = min(convert_int4(place), nodes - 2);
  const float4 rest = place - convert_float4(corner);
  __global const float4* first = field + CELL_OF(corner.x, corner.y, corner.z, nodes);
  float4 rows[4];
  UNROLLED for (int k = 0; k < 4; ++k) {
    __global const float4* pair = first + CELL_OF(0, k % 2, k / 2, nodes);
    rows[k] = BETWEEN(pair[0], pair[1], rest.x);
  }
  const float4 near = BETWEEN(rows[0], rows[1], rest.y), far = BETWEEN(rows[2], rows[3], rest.y);
  return BETWEEN(near, far, rest.z);
}

// `to_scan` takes a cell to the scan's voxels, and ends in the scan's zero, its gain, its blank value and the
// cells in a mm. `cells` ends in flags. `spans` has the first and the last node that is
// wanted in each row of nodes.
KERNEL void sample_member(BLOCK_RANGE, int4 cells, float16 to_scan, int4 size,
                          __global const uchar* restrict scan, __global const float4* restrict field,
                          __global const short2* restrict spans, __global float* restrict target) {
  OPEN_BLOCK(block);
  const int end_row = min((block + 1) * ROWS_PER_BLOCK, cells.y * cells.z);
  const float4 last = (float4)(convert_float4(size - 1).xyz, 1.0f);
  FOR_EACH_IN_ROWS(x, row, block * ROWS_PER_BLOCK, end_row, cells.x) {
    const int4 cell = (int4)(x, row % cells.y, row / cells.y, 0);
    const short2 span = spans[cell.z / NODE_CELLS * (cells.y / NODE_CELLS) + cell.y / NODE_CELLS];
    if (x / NODE_CELLS < span.x || x / NODE_CELLS > span.y) {
      target[row * cells.x + x] = NAN;
      continue;
    }
    const float4 own = (cells.w & HAS_FIELD) != 0 ? field_at(field, cells / NODE_CELLS, cell) : (float4)0.0f;
    const float4 moved = convert_float4(cell) + own * to_scan.sf;
    const float4 place =
        to_scan.s048c * moved.x + to_scan.s159d * moved.y + to_scan.s26ae * moved.z + to_scan.s37bf;
    const bool in_view = place.x >= 0.0f && place.y >= 0.0f && place.z >= 0.0f && place.x <= last.x &&
                         place.y <= last.y && place.z <= last.z;
    float value = NAN;
    if (in_view) {
      const int4 corner = min(convert_int4((float4)(place.xyz, 0.0f)), size - 2);
      const float4 rest = place - convert_float4(corner);
      const int first = CELL_OF(corner.x, corner.y, corner.z, size), plane = size.x * size.y;
      float8 v;
#define READ_CUBE(type)                                                                      \
  __global const type* at = VOXELS_OF(type, scan) + first;                                   \
  v = convert_float8((type##8)(vload2(0, at), vload2(0, at + size.x), vload2(0, at + plane), \
                               vload2(0, at + plane + size.x)));
      WITH_STORED_TYPE(size.w, READ_CUBE)
      const float4 square = BETWEEN(v.lo, v.hi, rest.z);
      const float2 line = BETWEEN(square.lo, square.hi, rest.y);
      if ((cells.w & IS_STRIPPED) != 0 ? all(v != to_scan.se) : any(v != to_scan.se))
        value = (BETWEEN(line.x, line.y, rest.x) - to_scan.sc) * to_scan.sd * (1.0f + own.w);
    }
    target[row * cells.x + x] = value;
  }
}

// The cell must not lie on a face of the grid.
INLINE void find_cell_terms(__global const float* mean, float value, float surface, int4 cells,
                            float cells_per_mm, float4* of_field, float8* of_looks) {
  const int row = cells.x, plane = cells.x * cells.y;
  const float4 ahead = (float4)(mean[1], mean[row], mean[plane], 0.0f);
  const float4 behind = (float4)(mean[-1], mean[-row], mean[-plane], 0.0f);
  const float own = *mean;
  const float twist = mean[plane + row] + mean[-plane - row] - mean[plane - row] - mean[row - plane];
  *of_field = (float4)((ahead - behind).xyz * (0.5f * SLOPE_GAIN * cells_per_mm), own);
  *of_looks =
      (float8)(1.0f, own * own, (ahead + behind - 2.0f * own).xyz, 0.25f * twist, surface, value - own);
}

// `cells` ends in the number of nodes. `limits` is the range of `depth` in the region, the squared residual
// at which a node counts half, and the cells in a mm.
KERNEL void sum_moments(BLOCK_RANGE, int4 cells, float4 limits, __global const ushort4* restrict nodes,
                        __global const float* restrict depth, __global const float* restrict surface,
                        __global const float* mean, __global const float* image,
                        __global float* restrict moments) {
  OPEN_BLOCK(block);
  FOR_EACH_IN_GROUP(k, min(NODES_PER_BLOCK, cells.w - block * NODES_PER_BLOCK)) {
    const int n = block * NODES_PER_BLOCK + k;
    const int4 first = convert_int4(nodes[n]) * NODE_CELLS;
    float4 fields[FIELD_TERMS];
    float8 mixed[FIELD_TERMS], looks[LOOK_TERMS + 1];
    UNROLLED for (int a = 0; a < FIELD_TERMS; ++a) fields[a] = 0.0f, mixed[a] = 0.0f;
    UNROLLED for (int b = 0; b <= LOOK_TERMS; ++b) looks[b] = 0.0f;
    NOT_VECTORISED for (int c = 0; c < NODE_CELLS * NODE_CELLS * NODE_CELLS; ++c) {
      const int i = CELL_OF(first.x + c % NODE_CELLS, first.y + c / NODE_CELLS % NODE_CELLS,
                            first.z + c / (NODE_CELLS * NODE_CELLS), cells);
      if (!(depth[i] >= limits.x && depth[i] <= limits.y)) continue;
      float4 f;
      float8 l;
      find_cell_terms(mean + i, image[i], surface[i], cells, limits.w, &f, &l);
      const float all = l.s2 + l.s3 + l.s4 + l.s5 + l.s6 + l.s7;
      if (!(all - all == 0.0f)) continue;
      UNROLLED for (int a = 0; a < FIELD_TERMS; ++a) {
        const float term = OF_FOUR(f, a);
        fields[a] += term * f;
        mixed[a] += term * l;
      }
      UNROLLED for (int b = 0; b <= LOOK_TERMS; ++b) looks[b] +=
          (b < 4 ? OF_FOUR(l.lo, b) : OF_FOUR(l.hi, b - 4)) * l;
    }
    const float by_gain = mixed[MEAN_TERM].s7;
    const float misfit = looks[LOOK_TERMS].s7 - by_gain * by_gain / (fields[MEAN_TERM].w + LEAST_BRIGHTNESS);
    const float weight = 1.0f / (1.0f + max(misfit, 0.0f) / (max(looks[0].s0, 1.0f) * limits.z));
    __global float* out = moments + n * NODE_MOMENTS;
    UNROLLED for (int a = 0; a < FIELD_TERMS; ++a) {
      vstore4(weight * fields[a], 0, out + a * CELL_TERMS);
      vstore8(weight * mixed[a], 0, out + a * CELL_TERMS + FIELD_TERMS);
    }
    UNROLLED for (int b = 0; b <= LOOK_TERMS; ++b) vstore8(weight * looks[b], b, out + LOOK_MOMENTS);
  }
}

// The variation within a node: its cells, and the sums of products of the mean and the residual about their
// own means.
INLINE float4 variation_of(__global const float* m) {
  __global const float* of_mean = m + MEAN_TERM * CELL_TERMS;
  const float count = m[LOOK_MOMENTS], mean = of_mean[FIELD_TERMS], residual = m[LOOK_MOMENTS + LOOK_TERMS];
  return (float4)(count, of_mean[MEAN_TERM], of_mean[CELL_TERMS - 1], m[NODE_MOMENTS - 1]) -
         (float4)(0.0f, mean * mean, mean * residual, residual * residual) / (count + 1e-6f);
}

// totals[block][TOTAL_ROWS][TOTAL_TERMS]. `placing` is the first node's place and the distance between nodes,
// in the affine's units.
KERNEL void total_moments(BLOCK_RANGE, int count, float4 placing, __global const ushort4* restrict nodes,
                          __global const float* restrict moments, __global float* restrict totals) {
  OPEN_BLOCK(block);
  FOR_EACH_IN_GROUP(row, TOTAL_ROWS) {
    float4 along[3];
    FOR_XYZ(a) along[a] = 0.0f;
    float8 looks = 0.0f;
    const int term = row < 12 ? row / 4 : row - 12;
    for (int n = block * NODES_PER_BLOCK; n < min((block + 1) * NODES_PER_BLOCK, count); ++n) {
      __global const float* m = moments + n * NODE_MOMENTS;
      if (row == TOTAL_TERMS) {
        along[0] += variation_of(m);
        continue;
      }
      const float4 place = (float4)(placing.xyz + convert_float4(nodes[n]).xyz * placing.w, 1.0f);
      __global const float* column = m + FIELD_TERMS + term;
      float4 f =
          row < 12 ? vload4(0, m + term * CELL_TERMS)
                   : (float4)(column[0], column[CELL_TERMS], column[2 * CELL_TERMS], column[3 * CELL_TERMS]);
      float8 l = vload8(0, m + (row < 12 ? term * CELL_TERMS + FIELD_TERMS : LOOK_MOMENTS + 8 * term));
      // The node's own gain takes what it can explain.
      __global const float* of_mean = m + MEAN_TERM * CELL_TERMS;
      const float share = f.w / (of_mean[MEAN_TERM] + LEAST_BRIGHTNESS);
      const float factor = row < 12 && row % 4 < 3 ? AXIS(place, row % 4) : 1.0f;
      f = factor * (f - share * vload4(0, of_mean));
      looks += factor * (l - share * vload8(0, of_mean + FIELD_TERMS));
      FOR_XYZ(a) along[a] += AXIS(f, a) * place;
    }
    __global float* out = totals + (block * TOTAL_ROWS + row) * TOTAL_TERMS;
    FOR_XYZ(a) vstore4(along[a], a, out);
    vstore8(looks, 0, out + 12);
  }
}

// equations[term][node]: a node's best value is the last of its five float4, plus the first four as the
// columns of a matrix times the sum of its neighbours. `size` is the lattice's, and its number of nodes.
// `listed` has each node's place in `moments`, or -1. `looks` has the weight of each term, of which the
// residual's is 1.
KERNEL void pose_equations(BLOCK_RANGE, int4 size, float4 stiffness, float8 looks,
                           __global const int* restrict listed, __global const float* restrict moments,
                           __global const float4* restrict field, __global float4* restrict equations) {
  OPEN_BLOCK(block);
  FOR_EACH_IN_GROUP(k, min(NODES_PER_BLOCK, size.w - block * NODES_PER_BLOCK)) {
    const int n = block * NODES_PER_BLOCK + k;
    float4 left[FIELD_TERMS], right[FIELD_TERMS];
    float given[FIELD_TERMS];
    UNROLLED for (int a = 0; a < FIELD_TERMS; ++a) {
      right[a] = (int4)(0, 1, 2, 3) == a ? stiffness : (float4)0.0f;
      left[a] = 6.0f * right[a];
      given[a] = 0.0f;
      if (listed[n] < 0) continue;
      __global const float* row = moments + listed[n] * NODE_MOMENTS + a * CELL_TERMS;
      const float8 pulls = vload8(0, row + FIELD_TERMS) * looks;
      const float4 terms = vload4(0, row) * field[n] - pulls.lo - pulls.hi;
      left[a] += vload4(0, row);
      given[a] = (terms.x + terms.y) + (terms.z + terms.w);
    }
    // The matrix is positive definite, so Gauss-Jordan elimination needs no pivoting.
    UNROLLED for (int a = 0; a < FIELD_TERMS; ++a) {
      const float scale = 1.0f / OF_FOUR(left[a], a);
      left[a] *= scale, right[a] *= scale, given[a] *= scale;
      UNROLLED for (int b = 0; b < FIELD_TERMS; ++b) {
        if (b == a) continue;
        const float times = OF_FOUR(left[b], a);
        left[b] -= times * left[a], right[b] -= times * right[a], given[b] -= times * given[a];
      }
    }
    const float16 rows = (float16)(right[0], right[1], right[2], right[3]);
    equations[n] = rows.s048c;
    equations[size.w + n] = rows.s159d;
    equations[2 * size.w + n] = rows.s26ae;
    equations[3 * size.w + n] = rows.s37bf;
    equations[4 * size.w + n] = (float4)(given[0], given[1], given[2], given[3]);
  }
}

// A Jacobi step from `field`, which is carried on by `momentum` from `before`. That may be `after` too.
KERNEL void relax_field(BLOCK_RANGE, int4 size, float momentum, __global const float4* restrict equations,
                        __global const float4* field, __global const float4* before, __global float4* after) {
  OPEN_BLOCK(block);
  const int plane = size.x * size.y;
  FOR_EACH_IN_ROWS(x, row, block * ROWS_PER_BLOCK, min((block + 1) * ROWS_PER_BLOCK, size.y * size.z),
                   size.x) {
    const int n = row * size.x + x, y = row % size.y, z = row / size.y;
    const float4 around = (field[n - min(x, 1)] + field[n + min(size.x - 1 - x, 1)]) +
                          (field[n - min(y, 1) * size.x] + field[n + min(size.y - 1 - y, 1) * size.x]) +
                          (field[n - min(z, 1) * plane] + field[n + min(size.z - 1 - z, 1) * plane]);
    const float4 best = equations[4 * size.w + n] + equations[n] * around.x +
                        equations[size.w + n] * around.y + equations[2 * size.w + n] * around.z +
                        equations[3 * size.w + n] * around.w;
    after[n] = BETWEEN(before[n], best, momentum);
  }
}

// `looks` is as for pose_equations.
KERNEL void find_residuals(BLOCK_RANGE, int4 cells, float8 looks, __global const float* restrict surface,
                           __global const float* mean, __global const float* image,
                           __global float* restrict residuals) {
  OPEN_BLOCK(block);
  FOR_EACH_IN_ROWS(x, row, block * ROWS_PER_BLOCK, min((block + 1) * ROWS_PER_BLOCK, cells.y * cells.z),
                   cells.x) {
    const int i = row * cells.x + x, y = row % cells.y, z = row / cells.y;
    float residual = NAN;
    if (min(x, min(y, z)) > 0 && x < cells.x - 1 && y < cells.y - 1 && z < cells.z - 1) {
      float4 f;
      float8 l;
      find_cell_terms(mean + i, image[i], surface[i], cells, 1.0f, &f, &l);
      const float4 terms = l.lo * looks.lo + l.hi * looks.hi;
      residual = (terms.x + terms.y) + (terms.z + terms.w);
    }
    residuals[i] = residual;
  }
}
