// A weighted mean of two images. src/ops/blend.hpp states what it computes.

// `size` is the voxels, those of a plane, and whether one image stands in where the other is NaN.
KERNEL void blend(BLOCK_RANGE, int4 size, float share, int first_plane, __global const float* first,
                  __global const float* second, __global float* restrict target) {
  OPEN_BLOCK(block);
  const int begin = block * WORDS_PER_BLOCK - first_plane * size.y;
  FOR_EACH_IN_GROUP(k, min(WORDS_PER_BLOCK, size.x - block * WORDS_PER_BLOCK)) {
    const float a = first[begin + k], b = second[begin + k];
    const float mean = a * (1.0f - share) + b * share;
    target[begin + k] = size.z == 0 || mean == mean ? mean : a == a ? a : b;
  }
}
