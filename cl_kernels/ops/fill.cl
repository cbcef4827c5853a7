// Setting values of an image. src/ops/fill.hpp states what these do.

// `size` is the image's words, and those of a plane.
KERNEL void clear(BLOCK_RANGE, int4 size, int first_plane, __global uint* restrict image) {
  OPEN_BLOCK(block);
  const int first = block * WORDS_PER_BLOCK, count = min(WORDS_PER_BLOCK, size.x - first);
  __global uint* words = image + (first - first_plane * size.y);
  FOR_EACH_IN_GROUP(i, count) words[i] = 0;
}

// An entry is a voxel's index and the bits of its value. `size` is the entries, and the voxels of a plane.
KERNEL void scatter(BLOCK_RANGE, int4 size, int first_entry, __global const uint2* restrict entries,
                    int first_plane, __global uint* restrict image) {
  OPEN_BLOCK(block);
  const int first = block * ENTRIES_PER_BLOCK, count = min(ENTRIES_PER_BLOCK, size.x - first);
  FOR_EACH_IN_GROUP(i, count) {
    const uint2 entry = entries[first - first_entry + i];
    image[entry.x - first_plane * size.y] = entry.y;
  }
}
