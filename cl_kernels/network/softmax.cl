// The last layer of a network that classifies. An item is one cell.

#define OCTETS (SHARE_BYTES / 8)
#define FOR_OCTETS(k) UNROLLED for (int k = 0; k < OCTETS; ++k)
#define OCTET_AT(address) (*(__global const float8*)(address))

INLINE float8 larger_of_eight(float8 a, float8 b) { return a > b ? a : b; }

// e to a power that is not above 0, within 1 part in 200,000. The built-in exp costs a CPU three times as
// much.
INLINE float8 falling_exp(float8 power) {
  const float8 twos = larger_of_eight(power * 1.44269504f, (float8)-60.0f);
  const int8 whole = convert_int8(twos - 0.5f);
  const float8 rest = twos - convert_float8(whole);
  const float8 series =
      1.0f + rest * (0.69314718f +
                     rest * (0.24022651f + rest * (0.05550411f + rest * (0.00961813f + rest * 0.00133336f))));
  return series * as_float8((whole + 127) << 23);
}

// A 1x1x1 convolution of one block, plus the logits of the coarser cell, to each class's share as a byte.
KERNEL void classify_cells(LAYER_ARGUMENTS) {
  UNPACK_PASS;
  FOR_EACH_ITEM(cell) {
    uint z = cell;
    const int x = next_digit(&z, pass.width), y = next_digit(&z, pass.height);
    const int coarse_plane = pass.width / 2 * (pass.height / 2) * CHANNEL_BLOCK;
    __global const float* coarse = added + z / 2 * pass.output_blocks * coarse_plane +
                                   (y / 2 * (pass.width / 2) + x / 2) * CHANNEL_BLOCK;
    float8 logits[OCTETS];
    FOR_OCTETS(k) {
      logits[k] =
          OCTET_AT(weights + pass.first_bias + 8 * k) + OCTET_AT(coarse + k / 2 * coarse_plane + k % 2 * 8);
    }
    _Pragma("unroll 1") for (int c = 0; c < CHANNEL_BLOCK; c += DEPTH) {
      const Inputs inputs = INPUTS_AT(source + cell * CHANNEL_BLOCK + c);
      FOR_DEPTH(d) FOR_OCTETS(k) {
        logits[k] +=
            INPUT(inputs, d) * OCTET_AT(weights + k / 2 * TAP_WEIGHTS + (c + d) * CHANNEL_BLOCK + k % 2 * 8);
      }
    }
    float8 top = LOWEST_SUM, total = 0.0f;
    FOR_OCTETS(k) {
      logits[k] = (int8)(0, 1, 2, 3, 4, 5, 6, 7) + 8 * k < pass.outputs ? logits[k] : (float8)-1e30f;
      top = larger_of_eight(top, logits[k]);
    }
    top = larger_of_eight(top, top.s45670123);
    top = larger_of_eight(top, top.s23016745);
    top = larger_of_eight(top, top.s10325476);
    FOR_OCTETS(k) total += logits[k] = falling_exp(logits[k] - top);
    total += total.s45670123;
    total += total.s23016745;
    const float scale = WHOLE_CELL / (total.s0 + total.s1);
    FOR_OCTETS(k)
    ((__global uchar8*)output)[cell * OCTETS + k] = convert_uchar8(convert_int8(logits[k] * scale + 0.5f));
  }
}
