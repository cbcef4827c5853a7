// What the visits of one person share. src/stages/change/consensus.hpp states what these compute.

#define FOR_EACH_OF_CELLS(i, block, count) \
  for (int i = block * CELLS_PER_BLOCK + LOCAL_ID; i < min((block + 1) * CELLS_PER_BLOCK, count); i += GROUP)

#define OCTETS (SHARE_BYTES / 8)

KERNEL void add_labelling(BLOCK_RANGE, int cells, int is_first, __global const uchar8* restrict shares,
                          __global ushort8* restrict sums) {
  OPEN_BLOCK(block);
  FOR_EACH_OF_CELLS(i, block, cells) {
    __global ushort8* own = sums + OCTETS * i;
    UNROLLED for (int k = 0; k < OCTETS; ++k) {
      own[k] = convert_ushort8(shares[OCTETS * i + k]) + (is_first != 0 ? (ushort8)0 : own[k]);
    }
  }
}

// It works in integers, so that every device gives the same bytes.
KERNEL void approach_consensus(BLOCK_RANGE, int cells, int visits, __global const uchar8* restrict shares,
                               __global const ushort8* restrict sums, __global uchar8* restrict shared) {
  OPEN_BLOCK(block);
  // The mean has 16 bits of fraction, and the weight 7.
  const int inverse = (65536 + visits - 1) / visits;
  FOR_EACH_OF_CELLS(i, block, cells) {
    int8 own[OCTETS], away[OCTETS], apart = 0;
    UNROLLED for (int k = 0; k < OCTETS; ++k) {
      own[k] = convert_int8(shares[OCTETS * i + k]);
      away[k] = convert_int8(sums[OCTETS * i + k]) - visits * own[k];
      apart += away[k] < 0 ? -away[k] : away[k];
    }
    const int4 halves = apart.lo + apart.hi;
    const int from_others = (halves.x + halves.y + halves.z + halves.w) / (2 * (visits - 1));
    const int weight = clamp((OWN_FROM - from_others) * 128 / (OWN_FROM - SHARED_UP_TO), 0, 128);
    UNROLLED for (int k = 0; k < OCTETS; ++k) shared[OCTETS * i + k] =
        convert_uchar8(((own[k] << 21) + (away[k] * inverse / 4) * weight + (1 << 20)) >> 21);
  }
}

KERNEL void find_surface(BLOCK_RANGE, int cells, __global const float* restrict tissue,
                         __global const float* restrict cortex, __global float* restrict density) {
  OPEN_BLOCK(block);
  FOR_EACH_OF_CELLS(i, block, cells) {
    const float share = bounded(tissue[i], 0.0f, 1.0f);
    density[i] = share * (1.0f - share) * cortex[i];
  }
}
