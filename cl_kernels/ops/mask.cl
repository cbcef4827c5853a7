// Masks, as one bit for each voxel. src/ops/mask.hpp states what this computes.

// `size` is the image's, and how it is stored. `first` is the mask's first voxel in the image, and then
// whether the mask is to be narrowed rather than made. `box` is the mask's columns, rows and words, and
// whether `dropped` counts. A voxel passes if it lies between `test.x` and `test.y`, or with `test.z` if it
// does not.
KERNEL void test_voxels(BLOCK_RANGE, int4 size, int4 first, int4 box, float4 test, int image_plane,
                        __global const uchar* restrict image, int mask_plane, __global ushort* restrict mask,
                        __global uint* dropped) {
  OPEN_BLOCK(block);
  const int first_word = block * FLAGS_PER_BLOCK, words = min(FLAGS_PER_BLOCK, box.z - first_word);
  uint losses = 0;
  FOR_EACH_IN_GROUP(k, words) {
    __global ushort* word = mask + (first_word + k - mask_plane * box.x * box.y);
    const uint before = first.w != 0 ? *word : 0xFFFF;
    if (before == 0) continue;
    const int row = (first_word + k) / box.x, x = first.x + (first_word + k) % box.x * STRIP;
    const int start = ((first.z + row / box.y - image_plane) * size.y + first.y + row % box.y) * size.x + x;
    const int count = min(STRIP, size.x - x);
    uint within = 0;
#define TEST_LANE(type)                                                      \
  within |= (uint)(((float)VOXELS_OF(type, image)[start + lane] >= test.x) & \
                   ((float)VOXELS_OF(type, image)[start + lane] <= test.y))  \
            << lane
#define TEST_STRIP(type)                                                     \
  if (count == STRIP) {                                                      \
    for (int lane = 0; lane < STRIP; ++lane) TEST_LANE(type);                \
  } else {                                                                   \
    NOT_VECTORISED for (int lane = 0; lane < count; ++lane) TEST_LANE(type); \
  }
    WITH_STORED_TYPE(size.w, TEST_STRIP)
    const uint after = before & (test.z > 0.0f ? ~within : within) & ((1U << count) - 1);
    *word = after;
    for (uint lost = box.w != 0 ? before ^ after : 0; lost != 0; lost &= lost - 1) ++losses;
  }
  if (losses != 0) atomic_add(dropped, losses);
}
