// How a group goes through its block, in every program but the EM's and the network's.

// Every kernel's first arguments.
#define BLOCK_RANGE uint first_block, uint end_block

// A flag tells of an image that may be absent, because on Cayman a real buffer can have the address 0.

// A group has one block. This names it, or returns if it is past the chunk.
#define OPEN_BLOCK(block)                          \
  const int block = first_block + get_group_id(0); \
  if ((uint)block >= end_block) return

// Loops begin here even where it can only be 0. PoCL would put a barrier into one that is the same for all
// work-items.
#define LOCAL_ID ((int)get_local_id(0))

#define FOR_EACH_IN_GROUP(i, count) for (int i = LOCAL_ID; i < (count); i += GROUP)
#define FOR_EACH_VECTOR(i, first, end) for (int i = (first) + LOCAL_ID * LANES; i < (end); i += GROUP * LANES)
#define FOR_EACH_LANE(lane) for (int lane = 0; lane < LANES; ++lane)
#define FOR_XYZ(a) UNROLLED for (int a = 0; a < 3; ++a)

// Each of `width` items in each of the rows from `first` to `end`. A CPU takes a row at a time, and a GPU's
// work-items share all of them.
#if GROUP == 1
#define FOR_EACH_IN_ROWS(x, row, first, end, width)      \
  for (int row = (first) + LOCAL_ID; row < (end); ++row) \
    for (int x = 0; x < (width); ++x)
#else
#define FOR_EACH_IN_ROWS(x, row, first, end, width)                                          \
  for (int item = LOCAL_ID, row = (first) + item / (width), x = item % (width); row < (end); \
       item += GROUP, row = (first) + item / (width), x = item % (width))
#endif

#define AXIS(vector, a) ((a) == 0 ? (vector).x : (a) == 1 ? (vector).y : (vector).z)
#define OF_FOUR(vector, a) ((a) == 3 ? (vector).w : AXIS(vector, a))
#define ROW(affine, a) ((a) == 0 ? (affine).s0123 : (a) == 1 ? (affine).s4567 : (affine).s89ab)
#define BETWEEN(a, b, share) ((a) + ((b) - (a)) * (share))

// These two let a kernel go through a vector's lanes one by one.
typedef union {
  floatv all;
  float of[LANES];
} Floats;

typedef union {
  intv all;
  int of[LANES];
} Ints;
