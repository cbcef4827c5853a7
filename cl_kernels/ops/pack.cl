// From a scan to the strips of a mask, and the histogram of those. src/ops/pack.hpp and histogram.hpp state
// what these compute.

// An int that sorts as the float does, so that integer atomics can find a range.
INLINE int sortable(float value) { return as_int(value) < 0 ? as_int(value) ^ 0x7FFFFFFF : as_int(value); }

// A strip is its x, y and z in the layout's box, and a bit for each voxel in the mask. `first` is the box's
// first voxel in the scan, and then the number of strips. `map` is the map to fill, and the number of maps.
KERNEL void pack(BLOCK_RANGE, int4 size, int4 first, int4 map, int first_strip,
                 __global const ushort4* restrict strips, int scan_plane, __global const uchar* restrict scan,
                 __global float* restrict packed, __global int* ranges) {
  __local int range[2];
  OPEN_BLOCK(block);
  if (LOCAL_ID == 0) range[0] = INT_MAX, range[1] = INT_MIN;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int begin = block * STRIPS_PER_BLOCK - first_strip;
  const int end = min((block + 1) * STRIPS_PER_BLOCK, first.w) - first_strip;
  float low = INFINITY, high = -INFINITY;
#define PACK_STRIPS(type)                                                                             \
  FOR_EACH_IN_ROWS(lane, s, begin, end, STRIP) {                                                      \
    const ushort4 strip = strips[s];                                                                  \
    const int start =                                                                                 \
        ((first.z + strip.z - scan_plane) * size.y + first.y + strip.y) * size.x + first.x + strip.x; \
    float value = NAN;                                                                                \
    if ((strip.w >> lane & 1) != 0) value = VOXELS_OF(type, scan)[start + lane];                      \
    packed[(s * map.y + map.x) * STRIP + lane] = value;                                               \
    low = value < low ? value : low;                                                                  \
    high = value > high ? value : high;                                                               \
  }
  WITH_STORED_TYPE(size.w, PACK_STRIPS)
  atomic_min(range, sortable(low));
  atomic_max(range + 1, sortable(high));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LOCAL_ID == 0) {
    atomic_min(ranges + 2 * map.x, range[0]);
    atomic_max(ranges + 2 * map.x + 1, range[1]);
  }
}

// `map` is the map to count, the number of maps and the number of strips. `bins` is the value of the first
// bin, the bins for each unit, and a value to leave out.
KERNEL void count_values(BLOCK_RANGE, int4 map, float4 bins, int first_strip,
                         __global const float* restrict packed, __global uint* counts) {
  __local uint own[HISTOGRAM_BINS];
  OPEN_BLOCK(block);
  FOR_EACH_IN_GROUP(bin, HISTOGRAM_BINS) own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int begin = block * STRIPS_PER_HISTOGRAM - first_strip;
  const int end = min((block + 1) * STRIPS_PER_HISTOGRAM, map.z) - first_strip;
  FOR_EACH_IN_ROWS(lane, s, begin, end, STRIP) {
    const float value = packed[(s * map.y + map.x) * STRIP + lane];
    if (value != value || value == bins.z) continue;
    const float place = (value - bins.x) * bins.y + 0.5f;
    ADD_IN_GROUP(own + (place > 0.0f ? (place < HISTOGRAM_BINS - 1 ? (int)place : HISTOGRAM_BINS - 1) : 0),
                 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(bin, HISTOGRAM_BINS) {
    if (own[bin] != 0) atomic_add(counts + bin, own[bin]);
  }
}
