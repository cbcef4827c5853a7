// What the host and the kernels that register a group of images share.

// A node of the field stands for a cube of this many cells a side.
#define NODE_CELLS 3
#define NODES_PER_BLOCK 128

// A cell's terms. The first four tell how it changes with the field: the slopes of the group's mean along x,
// y and z, and the mean itself, which a gain scales.
#define FIELD_TERMS 4
#define MEAN_TERM 3
// The next tell how images of one anatomy differ in looks: 1, the mean's square, its curvatures along x, y, z
// and yz, and the density of the cortex's surface. The last is the image less the mean.
#define LOOK_TERMS 7
#define SQUARE_LOOK 1
#define SURFACE_LOOK 6
#define CELL_TERMS (FIELD_TERMS + LOOK_TERMS + 1)

// A node's moments are the sums of its cells' products of terms: a row of CELL_TERMS for each term of the
// field, and then the square of the other terms.
#define LOOK_MOMENTS (FIELD_TERMS * CELL_TERMS)
#define NODE_MOMENTS (LOOK_MOMENTS + (LOOK_TERMS + 1) * (LOOK_TERMS + 1))

// In the totals, the 12 elements of an affine replace the field. A further row follows their square.
#define TOTAL_TERMS (12 + LOOK_TERMS + 1)
#define TOTAL_ROWS (TOTAL_TERMS + 1)

// The flags of sample_member.
#define HAS_FIELD 1
#define IS_STRIPPED 2

// Central differences underrate a slope, so a step would overshoot without this.
#define SLOPE_GAIN 1.25f
// This keeps the gain of a node defined where the image is black.
#define LEAST_BRIGHTNESS 1e-3f
