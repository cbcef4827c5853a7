// What the host and the registration kernels share.

// A point's terms: how its sample changes with each of the affine's 12 elements, its features, 1, and the
// sample.
#define MOTION_TERMS 12
#define FEATURES 8
#define ONE_TERM (MOTION_TERMS + FEATURES)
#define SAMPLE_TERM (ONE_TERM + 1)
// Rounded up to whole vectors.
#define TERMS 24

// Cells to each side that a blur reads. As many at each face of a lattice stay where they are.
#define REACH 3
// The share of its difference from each face neighbour that a displacement gives up in a round, at rest and
// at most. With more, a cell's own weight would be negative.
#define RELAXATION 0.1f
#define MOST_RELAXATION (1.0f / 6.0f)
// These keep a step under STEP_GAIN / (2 sqrt(RESIDUAL_DAMPING)) = 0.58 cells, so that steps can be composed
// without folding. A gain of 3 oscillates.
#define STEP_GAIN 2.0f
#define RESIDUAL_DAMPING 3.0f
// In squared tissue contrasts a cell: where the images are flatter than this, nothing pulls.
#define LEAST_STRUCTURE 0.005f
// A stored displacement counts in these.
#define STEPS_PER_MM 256.0f

// The inversion of a displacement. Newton's method costs seven times as much as the plain iteration, which
// fails where the atlas is stretched twofold. Its slopes are differences over SLOPE_STEP_MM to each side.
#define PLAIN_INVERTING_STEPS 4
#define MOST_INVERTING_STEPS 36
#define INVERTED_WITHIN_MM 0.005f
#define LONGEST_INVERTING_STEP_MM 2.0f
#define SLOPE_STEP_MM 0.75f

// The maps that are warped together, a byte each.
#define BYTE_MAPS 16
// Eight weights that sum to this, rounded, sum to at most 256.
#define WHOLE_WEIGHT 252.0f

// The points or cells of a block.
#define ITEMS_PER_BLOCK 256
// A point's x, y, z and features.
#define POINT_COLUMNS (3 + FEATURES)

// The deformation keeps its maps in one buffer. These are where they begin, in floats.
#define MOST_LATTICE_CELLS 310016
#define MAP(number) ((number)*MOST_LATTICE_CELLS)
#define FIXED MAP(0)
#define MEANS MAP(1)
#define DIFFERENCES MAP(2)
#define OFFSETS MAP(3)
// Four maps each.
#define FORCES MAP(4)
#define HALF_BLURRED MAP(8)
// Three each, for this round and the next.
#define FIELD_A MAP(12)
#define FIELD_B MAP(15)
#define LATTICE_FLOATS MAP(18)
