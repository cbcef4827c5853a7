// The sums from which the host takes a Gauss-Newton step of an affine. A block is POINTS_PER_BLOCK points.

// `to_x`, `to_y` and `to_z` are the rows that take a point to the volume's cells. A point beyond them, or
// beside one that is NaN, has only zeros.
KERNEL void sample_points(uint first_block, uint end_block, __global const float4* restrict points,
                          __global const float8* restrict features, int count,
                          __global const float* restrict volume, int4 size, float4 to_x, float4 to_y,
                          float4 to_z, __global float4* restrict terms) {
  OPEN_BLOCK(block);
  FOR_EACH_IN_GROUP(i, POINTS_PER_BLOCK) {
    const int index = block * POINTS_PER_BLOCK + i;
    const int stored = index < count ? index : 0;
    const float4 point = points[stored];
    const float4 place = (float4)(dot(to_x, point), dot(to_y, point), dot(to_z, point), 0.0f);
    const Corner corner = corner_at(place, size);
    const float4 left = face_of(volume, corner, 0), right = face_of(volume, corner, 1);
    const float4 face = BETWEEN(left, right, corner.rest.x);
    const float sample = across_face(face, corner);
    const float4 slope = to_x * across_face(right - left, corner) +
                         to_y * BETWEEN(face.y - face.x, face.w - face.z, corner.rest.z) +
                         to_z * BETWEEN(face.z - face.x, face.w - face.y, corner.rest.y);
    const int4 beyond = place != within(place, convert_float4(size - 1));
    const bool seen = index < count && sample == sample && (beyond.x | beyond.y | beyond.z) == 0;

    __global float4* out = terms + index * (TERMS / 4);
    const float4 none = 0.0f;
    out[0] = seen ? slope.x * point : none;
    out[1] = seen ? slope.y * point : none;
    out[2] = seen ? slope.z * point : none;
    out[3] = seen ? features[stored].lo : none;
    out[4] = seen ? features[stored].hi : none;
    out[5] = seen ? (float4)(1.0f, sample, 0.0f, 0.0f) : none;
  }
}

// products[block][term][term]
KERNEL void sum_products(uint first_block, uint end_block, __global const float* restrict terms,
                         __global float8* restrict products) {
  OPEN_BLOCK(block);
  FOR_EACH_IN_GROUP(row, TERMS) {
    float8 sums[TERMS / 8];
    UNROLLED for (int k = 0; k < TERMS / 8; ++k) sums[k] = 0.0f;
    for (int i = 0; i < POINTS_PER_BLOCK; ++i) {
      __global const float* of_point = terms + (block * POINTS_PER_BLOCK + i) * TERMS;
      UNROLLED for (int k = 0; k < TERMS / 8; ++k) sums[k] +=
          of_point[row] * ((__global const float8*)of_point)[k];
    }
    UNROLLED for (int k = 0; k < TERMS / 8; ++k) products[(block * TERMS + row) * (TERMS / 8) + k] = sums[k];
  }
}
