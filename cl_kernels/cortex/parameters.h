// What the host and the kernels of the cortex share. docs/cortex.md gives the method.

// A voxel of the ribbon has four bytes: how white it is, how much of it is solid rather than CSF, its
// parcel's region or 0, and these flags.
#define WHOLE_BYTE 255
// The first two bits are its floor: what cortex would stand on, if this voxel were the nearest white one.
#define FLOOR_WHITE 1
#define FLOOR_OTHER 2
#define FLOOR_BITS 3
#define NAMED_CORTEX 4
#define ON_RIGHT 8

// What a voxel's structure makes of it in the ribbon.
enum Role { ROLE_BY_SHADE, ROLE_WHITE, ROLE_DEEP, ROLE_APART };

// The white surface lies halfway from GM to the brightest voxel within 1 mm, since a thin blade of white
// matter never gets as bright as its depth. That peak counts as at least this share of the way from GM to WM.
#define LEAST_PEAK 0.7f
// An artery is as bright as white matter. A voxel is at most this many times as white as the network sees it.
#define WHITE_FOR_SEEN 8

// A foot is the way from a voxel to the nearest point of the white surface, in these units, and that point's
// floor. Its floor is 0 if none lies within reach.
#define UNITS_PER_MM 1024
#define FARTHEST_FOOT (7 * UNITS_PER_MM)

// A column is measured through each voxel of cortex at this height above the white surface, in mm. The layer
// lies near the middle of the cortex, so a mean over its voxels is a mean over the surface.
#define LOWEST_START 0.5f
#define HIGHEST_START 1.7f
#define COLUMN_STEP_MM 0.5f
#define COLUMN_STEPS 14
// A column ends where its height grows by less than this share of a step, as it does where two banks meet; or
// where it has passed the darkest place and is this much more solid again, as it is in dura or the other
// bank.
#define LEAST_CLIMB 0.2f
#define SOLID_AGAIN 0.15f
// This keeps a column's direction finite where it meets the other bank head on.
#define LEAST_TURNED 1e-6f
// A thickness is stored in these units.
#define THICKNESS_PER_MM 4096

// A voxel's parcel is voted on by those within the root of this many steps of 1 mm, if their feet lie within
// SAME_BANK of its own. Those of the bank across a sulcus lie farther away.
#define VOTING_REACH 2
#define VOTING_BALL 5
#define SAME_BANK (7 * UNITS_PER_MM / 2)
#define MOST_CANDIDATES 4

// In standard space the thickness is averaged under a Gaussian of this reach and deviation, in voxels of 1.5
// mm.
#define POOLING_REACH 3
#define POOLING_DEVIATION 1.4f
// It is given wherever the atlas's cortex has at least this shade, and at most that.
#define PALEST_CORTEX 1.6f
#define DARKEST_CORTEX 0.5f
