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

// The maps that are warped together, a byte each, and the voxels along x for which that is asked at once.
#define BYTE_MAPS 16
#define RUN 16
// Eight weights that sum to this, rounded, sum to at most 256.
#define WHOLE_WEIGHT 252.0f

// Points, cells or voxels.
#define ITEMS_PER_BLOCK 256
#define MOST_POINTS 65536
#define MOST_VOLUME_CELLS 1048576
#define MOST_AFFINES 16
#define MOST_LATTICE_CELLS 310016

// The affine and the deformation never run at once, so they share one buffer. Where their parts begin, in
// floats:
// [block][x, y, z, and the features][point]
#define POINT_COLUMNS (3 + FEATURES)
#define POINTS 0
#define VOLUME (POINTS + POINT_COLUMNS * MOST_POINTS)
#define AFFINES (VOLUME + MOST_VOLUME_CELLS)
#define TOTALS (AFFINES + MOST_AFFINES * MOTION_TERMS)
#define PRODUCTS (TOTALS + MOST_AFFINES * TERMS * TERMS)
#define AFFINE_FLOATS (PRODUCTS + MOST_AFFINES * MOST_POINTS / ITEMS_PER_BLOCK * TERMS * TERMS)

#define MAP(number) ((number)*MOST_LATTICE_CELLS)
#define FIXED MAP(0)
#define MOVING MAP(1)
#define MEANS MAP(2)
#define DIFFERENCES MAP(3)
#define OFFSETS MAP(4)
// Four maps each.
#define FORCES MAP(5)
#define HALF_BLURRED MAP(9)
// Three each, for this round and the next.
#define FIELD_A MAP(13)
#define FIELD_B MAP(16)
#define LATTICE_FLOATS MAP(19)
