// The layers of a convolutional network. src/network/reference.cpp states what they compute.
//
// An item is LANES output channels of RUN cells along x, which stay in registers until they are summed.
//
// RUN     1, 2, 5 or 10; it divides the width of every layer
// DEPTH   input channels that are read at once: 1 where a load can broadcast a float, as on a CPU, else 4
// ITEMS   items in a block
// SPLITS  whether the program has convolve_cube_split, which needs a DEPTH of 4

#define LOWEST_SUM -3e38f
#define PARTS (CHANNEL_BLOCK / LANES)
#define FOR_RUN(r) UNROLLED for (int r = 0; r < RUN; ++r)
#define FOR_DEPTH(d) UNROLLED for (int d = 0; d < DEPTH; ++d)
// The images may be slabs, so their pointers move to where the whole would begin.
#define UNPACK_PASS                                                                          \
  const Pass pass = {members.s0, members.s1, members.s2, members.s3, members.s4, members.s5, \
                     members.s6, members.s7, members.s8, members.s9, members.sa, members.sb, \
                     members.sc, members.sd, members.se, 0};                                 \
  source -= first_source * pass.source_plane;                                                \
  added -= first_added * pass.added_plane;                                                   \
  output -= first_output * pass.output_plane

#define FOR_EACH_ITEM(item)                                                                            \
  const uint block = first_block + get_group_id(0);                                                    \
  if (block >= end_block) return;                                                                      \
  for (uint item = block * ITEMS + get_local_id(0); item < min((block + 1) * ITEMS, (uint)pass.items); \
       item += GROUP)
#define LAYER_ARGUMENTS                                                                                 \
  uint first_block, uint end_block, int16 members, int first_source, int first_added, int first_output, \
      __global const float *restrict weights, __global const float *restrict source,                    \
      __global const float *added, __global float *output

#if DEPTH == 1
typedef float Inputs;
#define INPUT(inputs, d) (inputs)
#else
typedef float4 Inputs;
#define INPUT(inputs, d) ((d) == 0 ? (inputs).x : (d) == 1 ? (inputs).y : (d) == 2 ? (inputs).z : (inputs).w)
#endif
#define INPUTS_AT(address) (*(__global const Inputs*)(address))

typedef struct {
  int lane, x, tap, y, block, z;
} Item;

INLINE int next_digit(uint* number, uint base) {
  const uint rest = *number / base;
  const int digit = *number - rest * base;
  *number = rest;
  return digit;
}

// `taps` is 8 where a cell has an output at each corner, else 1.
INLINE Item item_at(uint number, const Pass* pass, int taps) {
  Item item;
  item.lane = next_digit(&number, PARTS) * LANES;
  item.x = next_digit(&number, pass->width / RUN) * RUN;
  item.tap = taps == 1 ? 0 : next_digit(&number, 8);
  item.y = next_digit(&number, pass->height);
  item.block = next_digit(&number, pass->output_blocks);
  item.z = number;
  return item;
}

INLINE void start_sums(const Pass* pass, const Item* item, __global const float* weights, floatv* sums) {
  const floatv bias = ALIGNED(float, weights + pass->first_bias + item->block * CHANNEL_BLOCK + item->lane);
  FOR_RUN(r) sums[r] = bias;
}

// `added` may be `output`.
INLINE void store_sums(const Pass* pass, const Item* item, int up, const floatv* sums,
                       __global const float* added, __global float* output) {
  const int row =
      ((up * item->z + (item->tap >> 2)) * pass->output_blocks + item->block) * up * pass->height +
      up * item->y + (item->tap >> 1 & 1);
  const int first = ((row * pass->width + item->x) * up + (item->tap & 1)) * CHANNEL_BLOCK + item->lane;
  floatv values[RUN];
  FOR_RUN(r) values[r] = larger(sums[r], (floatv)(pass->rectifies ? 0.0f : LOWEST_SUM));
  if (pass->adds) FOR_RUN(r) values[r] += ALIGNED(float, added + first + r * up * CHANNEL_BLOCK);
  FOR_RUN(r) ALIGNED(float, output + first + r * up * CHANNEL_BLOCK) = values[r];
}

// Adds three taps along x of that many channels. Each input is read once and serves three cells.
INLINE void add_row(__global const float* cells, int channels, bool has_left, bool has_right,
                    __global const float* weights, floatv* sums) {
  // Beyond the map a cell of its own is read instead, and counts for nothing.
  __global const float* left = cells - (has_left ? CHANNEL_BLOCK : 0);
  __global const float* right = cells + (has_right ? RUN : 0) * CHANNEL_BLOCK;
  const float left_weight = has_left ? 1.0f : 0.0f, right_weight = has_right ? 1.0f : 0.0f;
  _Pragma("unroll 2") for (int c = 0; c < channels; c += DEPTH) {
    Inputs inputs[RUN + 2];
    inputs[0] = INPUTS_AT(left + c) * left_weight;
    FOR_RUN(r) inputs[r + 1] = INPUTS_AT(cells + r * CHANNEL_BLOCK + c);
    inputs[RUN + 1] = INPUTS_AT(right + c) * right_weight;
    FOR_DEPTH(d) {
      floatv taps[3];
      UNROLLED for (int dx = 0; dx < 3; ++dx) taps[dx] =
          ALIGNED(float, weights + dx * TAP_WEIGHTS + (c + d) * CHANNEL_BLOCK);
      UNROLLED for (int r = 0; r < RUN + 2; ++r) {
        UNROLLED for (int dx = 0; dx < 3; ++dx) {
          if (r >= dx && r - dx < RUN) sums[r - dx] += INPUT(inputs[r], d) * taps[dx];
        }
      }
    }
  }
}

// Adds all 27 taps of that many channels of each block of inputs, with zeros beyond the map.
INLINE void add_cube(const Pass* pass, const Item* item, int channels, __global const float* source,
                     __global const float* weights, floatv* sums) {
  for (int block_in = 0; block_in < pass->input_blocks; ++block_in) {
    _Pragma("unroll 1") for (int row = 0; row < 9; ++row) {
      const int y = item->y + row % 3 - 1, z = item->z + row / 3 - 1;
      if ((uint)y >= (uint)pass->height || (uint)z >= (uint)pass->depth) continue;
      const int cell = ((z * pass->input_blocks + block_in) * pass->height + y) * pass->width + item->x;
      const int tap = (item->block * pass->input_blocks + block_in) * 27 + 3 * row;
      add_row(source + cell * CHANNEL_BLOCK, channels, item->x > 0, item->x + RUN < pass->width,
              weights + tap * TAP_WEIGHTS + item->lane, sums);
    }
  }
}

KERNEL void convolve_cube(LAYER_ARGUMENTS) {
  UNPACK_PASS;
  FOR_EACH_ITEM(number) {
    const Item item = item_at(number, &pass, 1);
    floatv sums[RUN];
    start_sums(&pass, &item, weights, sums);
    add_cube(&pass, &item, CHANNEL_BLOCK, source, weights, sums);
    store_sums(&pass, &item, 1, sums, added, output);
  }
}

#if SPLITS
// For layers with so few cells that a GPU would wait on each load. Several work-items share an item's input
// channels, and the first adds up their sums in a fixed order.
KERNEL void convolve_cube_split(LAYER_ARGUMENTS) {
  UNPACK_PASS;
  __local floatv partial[RUN][GROUP];
  const uint block = first_block + get_group_id(0), own = get_local_id(0);
  if (block >= end_block) return;
  // Neighbouring work-items have the same channels, so that they read the same weights.
  const uint items = GROUP / CUBE_SPLIT, number = block * items + own % items;
  const int channel = own / items * DEPTH;
  const Item item = item_at(min(number, (uint)pass.items - 1), &pass, 1);
  floatv sums[RUN];
  FOR_RUN(r) sums[r] = 0.0f;
  if (number < pass.items)
    add_cube(&pass, &item, DEPTH, source + channel, weights + channel * CHANNEL_BLOCK, sums);
  FOR_RUN(r) partial[r][own] = sums[r];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (channel == 0 && number < pass.items) {
    start_sums(&pass, &item, weights, sums);
    for (int k = 0; k < CUBE_SPLIT; ++k) FOR_RUN(r) sums[r] += partial[r][own + k * items];
    store_sums(&pass, &item, 1, sums, added, output);
  }
}
#endif

// The convolutions whose windows do not overlap: 1x1x1, 2x2x2 with a stride of 2, and its transpose.
KERNEL void convolve_cells(LAYER_ARGUMENTS) {
  UNPACK_PASS;
  const int down = pass.down, taps_in = down * down * down, taps_out = pass.up * pass.up * pass.up;
  FOR_EACH_ITEM(number) {
    const Item item = item_at(number, &pass, taps_out);
    floatv sums[RUN];
    start_sums(&pass, &item, weights, sums);
    for (int block_in = 0; block_in < pass.input_blocks; ++block_in) {
      for (int tap = 0; tap < taps_in; ++tap) {
        const int row = ((down * item.z + (tap >> 2)) * pass.input_blocks + block_in) * down * pass.height +
                        down * item.y + (tap >> 1 & 1);
        __global const float* cells =
            source + ((row * pass.width + item.x) * down + (tap & 1)) * CHANNEL_BLOCK;
        __global const float* own =
            weights + item.lane +
            ((item.block * pass.input_blocks + block_in) * taps_in * taps_out + tap + item.tap) * TAP_WEIGHTS;
        _Pragma("unroll 2") for (int c = 0; c < CHANNEL_BLOCK; c += DEPTH) {
          Inputs inputs[RUN];
          FOR_RUN(r) inputs[r] = INPUTS_AT(cells + r * down * CHANNEL_BLOCK + c);
          FOR_DEPTH(d) {
            const floatv weight = ALIGNED(float, own + (c + d) * CHANNEL_BLOCK);
            FOR_RUN(r) sums[r] += INPUT(inputs[r], d) * weight;
          }
        }
      }
    }
    store_sums(&pass, &item, pass.up, sums, added, output);
  }
}

// 2x2x2 with a stride of 2, on a plain image of one channel.
KERNEL void convolve_image(LAYER_ARGUMENTS) {
  UNPACK_PASS;
  FOR_EACH_ITEM(number) {
    const Item item = item_at(number, &pass, 1);
    floatv sums[RUN];
    start_sums(&pass, &item, weights, sums);
    UNROLLED for (int tap = 0; tap < 8; ++tap) {
      const int row = (2 * item.z + (tap >> 2)) * 2 * pass.height + 2 * item.y + (tap >> 1 & 1);
      __global const float* voxels = source + (row * pass.width + item.x) * 2 + (tap & 1);
      const floatv weight = ALIGNED(float, weights + (item.block * 8 + tap) * CHANNEL_BLOCK + item.lane);
      FOR_RUN(r) sums[r] += voxels[2 * r] * weight;
    }
    store_sums(&pass, &item, 1, sums, added, output);
  }
}
