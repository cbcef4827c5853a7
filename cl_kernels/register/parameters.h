// What the host and the registration kernels share.

// A point's terms: how its sample changes with each of the affine's 12 elements, its features, 1, and the
// sample.
#define MOTION_TERMS 12
#define FEATURES 8
#define ONE_TERM (MOTION_TERMS + FEATURES)
#define SAMPLE_TERM (ONE_TERM + 1)
// Rounded up to whole vectors.
#define TERMS 24
#define POINTS_PER_BLOCK 256

// Cells to each side that a blur reads. As many at each face of a lattice stay where they are.
#define REACH 3
// The share of its difference from each face neighbour that a displacement gives up in a round.
#define RELAXATION 0.1f
// These keep a step under STEP_GAIN / (2 sqrt(RESIDUAL_DAMPING)) = 0.58 cells, so that steps can be composed
// without folding. A gain of 3 oscillates.
#define STEP_GAIN 2.0f
#define RESIDUAL_DAMPING 3.0f
// In squared tissue contrasts a cell: where the images are flatter than this, nothing pulls.
#define LEAST_STRUCTURE 0.005f
