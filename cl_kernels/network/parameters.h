// What the host and the network's kernels share.
#ifndef MIXEL_NETWORK_PARAMETERS_H
#define MIXEL_NETWORK_PARAMETERS_H

// A feature map is stored as [z][block][y][x][channel of the block], with this many channels in a block.
#define CHANNEL_BLOCK 16
// A layer's weights are [output block][input block][tap][input][output], and its biases follow them.
#define TAP_WEIGHTS (CHANNEL_BLOCK * CHANNEL_BLOCK)
// The work-items that share an item of convolve_cube_split.
#define CUBE_SPLIT 4
// A softmax layer gives each cell this many bytes, and a whole cell is this much.
#define SHARE_BYTES 24
#define WHOLE_CELL 255

// NOLINTBEGIN(modernize-use-using): OpenCL C has only typedef.
/// One launch of a layer, on all of its planes or on a slab of them.
typedef struct {
  // The cells of the layer's input or of its output, whichever is coarser.
  int width, height, depth;
  int input_blocks, output_blocks, outputs;
  // 2 for a layer that halves or doubles the resolution, else 1.
  int down, up;
  int rectifies, adds;
  // The floats in a plane of the source, of what is added and of the output.
  int source_plane, added_plane, output_plane;
  int first_bias;
  int items;
  // It travels as an int16, because Mesa's drivers fail on a struct as an argument.
  int spare;
} Pass;
// NOLINTEND(modernize-use-using)

#endif
