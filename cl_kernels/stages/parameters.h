// What the host and the kernels of the stages share. docs/accuracy.md names the scans that the constants were
// chosen on.

#define CELLS_PER_BLOCK 1024

// A visit takes the mean of all visits' labellings in a cell where at most the first of these shares of it
// differs from the others', and keeps its own from the second on. Noise seldom moves more than the first.
#define SHARED_UP_TO (WHOLE_CELL * 3 / 10)
#define OWN_FROM (WHOLE_CELL * 6 / 10)

// The priors of the anatomical model, in the order of Atlas::Prior.
enum PriorMap {
  PRIOR_CSF,
  PRIOR_GM,
  PRIOR_WM,
  PRIOR_THALAMUS,
  PRIOR_PUTAMEN,
  PRIOR_PALLIDUM,
  PRIOR_CAUDATE,
  PRIOR_LESION,
  PRIOR_STEM,
  PRIOR_WALL,
  PRIOR_COUNT
};

// What the network sees, with its classes gathered into those that the model tells apart.
enum SeenMap {
  SEEN_FLUID,
  SEEN_GREY,
  SEEN_WHITE,
  SEEN_THALAMUS,
  SEEN_PUTAMEN,
  SEEN_PALLIDUM,
  SEEN_CAUDATE,
  SEEN_LESION,
  SEEN_STEM,
  SEEN_VENTRICLE,
  SEEN_NOT_BRAIN,
  SEEN_COUNT
};

// For the thalamus, putamen, pallidum and caudate: the prior where the network is sure, and the network's
// share in the blend with the atlas. The priors are low because a nucleus's Gaussian lies between GM's and
// WM's, and would take all their mixtures.
#define NUCLEUS_PRIOR(k) ((k) == 0 ? 0.25f : (k) == 1 ? 0.03f : (k) == 2 ? 0.12f : 0.15f)
#define NUCLEUS_SHARE(k) ((k) < 2 ? 0.3f : 0.5f)
// The network's share in the blend of the tissues' priors.
#define TISSUE_SHARE 0.5f
// The priors of CSF and WM, against GM's of 1.
#define CSF_PRIOR 0.27f
#define WM_PRIOR 0.6f
// The shares of their priors that CSF, and GM and WM outside the brain, keep where the network sees none of
// them.
#define CSF_FLOOR 0.1f
#define OUTER_FLOOR 0.02f
// The nuclei's priors are scaled down, so they count this much against WM's when a voxel is made white.
#define NUCLEI_WEIGHT 6

// What `paint` shows: a channel without its bias field; that where the network sees pure and healthy WM; its
// shades on the scale of Atlas::tissues; or the fractions on that scale.
enum Paint { PAINT_CORRECTED, PAINT_WHITE, PAINT_SHADES, PAINT_FRACTIONS };
// Out of a whole cell, the least WM and the most lesion of such white matter.
#define PURE_WHITE 204
#define HEALTHY_WHITE 8

// A voxel's evidence of a lesion is how far it stands out from the white matter around it, in units of the
// contrast between GM and WM, plus three terms with these weights. The first is for the network's logit. The
// second is for how far the voxel stands out from the brightest line through it, which tells a spot from the
// ventricles' lining. The third is for being as dark as GM in the T1.
#define LOGIT_WEIGHT 0.16f
#define SPOT_WEIGHT 0.64f
#define DARKNESS_WEIGHT 0.18f
// A lesion is a connected set of voxels above the first, of which one, its seed, is above the second.
#define EDGE_EVIDENCE 0.64f
#define SEED_EVIDENCE 1.28f
// Some places are bright in everyone. A seed needs up to this much more beside the ventricles, and where the
// atlas's lesion prior is low, as in the septum and beside the hippocampi.
#define VENTRICLE_DOUBT 3.4f
#define ATLAS_DOUBT 1.05f
// In any image but a FLAIR, what stands out more than this may be CSF, so the rest is left to the network.
// There the evidence has no line and no darkness, and has two thresholds of its own.
#define MOST_WITHOUT_FLAIR 0.55f
#define EDGE_WITHOUT_FLAIR 0.14f
#define SEED_WITHOUT_FLAIR 0.33f
// The darkness of a lesion's usual edge, from 0 for WM to 1 for GM. It stands in without a T1.
#define USUAL_DARKNESS 0.4f
// Normal white matter stands out less than this, whatever the network says.
#define LEAST_STANDING_OUT 0.15f
// The network rules out a lesion where it gives no more than this, out of a whole cell.
#define LEAST_LESION_SHARE 2
// The ventricles around a place are counted under a Gaussian of this reach and deviation, in the labelling's
// cells.
#define VENTRICLE_REACH 3
#define VENTRICLE_DEVIATION 1.5f
// The overall mean of WM counts as this share of each cell of its local level.
#define IMAGINED_WHITE 0.002f

// A class with less of the nearest cell than this hardly ever outvotes the atlas, and a smaller share of a
// voxel than this is not worth a vote.
#define LEAST_CONTENDER (WHOLE_CELL / 6)
#define LEAST_VOTED (WHOLE_SHARE / 20)
// The hippocampus's territory counts this much, because the registration follows its atrophy better than the
// network does. That does not hold beside CSF, whose mixture with WM the registration takes for GM too.
#define HIPPOCAMPAL_TERRITORY 6.0f
#define LEAST_ADJOINING_FLUID 0.1f
// The voxels within which cortex that the network wins looks for its parcel.
#define FARTHEST_PARCEL 8
// The first regions are the nuclei and the lesions, in the order of their priors.
#define PART_REGIONS 5
#define REGIONS 256
// A region's total of shares is its first word plus this times its second. Both hold a mask of 2^29 voxels.
#define TOTAL_UNIT 8192
// A word of Named::cortex: a voxel's share of cerebral cortex, that share's region, and the region that the
// voxel is named after.
#define CORTEX_WORD(share, region, named) \
  ((unsigned)(share) | (unsigned)(region) << 16 | (unsigned)(named) << 24)
#define CORTEX_SHARE(word) ((int)((word)&0xffff))
#define CORTEX_REGION(word) ((int)((word) >> 16 & 0xff))
#define NAMED_REGION(word) ((int)((word) >> 24))

// The fractions in standard space are sums of shares times weights, of which this is a whole one.
#define WHOLE_CORNER 65536.0f
#define MOST_SHRINKAGE 50.0f
// The voxels along x that are inverted in a row, each from where the last one lay.
#define INVERTED_IN_A_ROW 7

// Multiples of these fill a cube evenly. They are in units of 2^-32.
#define CUBE_TURN(axis) ((axis) == 0 ? 3518319155u : (axis) == 1 ? 2882110345u : 2360945575u)

// NOLINTBEGIN(modernize-use-using): OpenCL C has only typedef.

// The rows of an affine that leads to a grid's voxels, and that grid's size.
typedef struct {
  float rows[12];
  int size[3];
} GridMap;

typedef struct {
  // From a voxel of the layout's box: to the labelling's cells, to those of the white level, and to the place
  // that is displaced. That last has the size of the box.
  GridMap to_cell, to_white, to_atlas;
  // From the atlas's world to the voxels of its priors.
  GridMap to_prior;
  // Along each axis: a neighbour's weight in the smoothed image, and the voxels to the ends of a line.
  float sides[3];
  int steps[3];
  // The contrast between GM and WM as a share of WM, which is negative where lesions are dark; and WM's mean.
  float unit, white;
  int in_flair, has_t1, strips;
} LesionRule;

// How the atlas and the network vote on the region that a tissue's share of a voxel belongs to.
typedef struct {
  // Each region's class, which is `outside` if the network has none for it, and each class's first region.
  int class_of[REGIONS];
  int region_of[SHARE_BYTES];
  // For CSF, GM and WM: what a whole cell of a class counts for, where the atlas's territory counts 1; and
  // the classes, as bits, that could take a voxel from a region.
  float weights[3][SHARE_BYTES];
  unsigned rivals[3][REGIONS];
  // [region][left, right]
  int structures[REGIONS][2];
  int parcels[REGIONS][2];
  int size[3];
} Vote;

typedef struct {
  // From a voxel of the grid to the place that is displaced, with the size of the grid; and from the atlas's
  // world to the voxels of its tissues.
  GridMap to_atlas, to_tissues;
  // The layout's box: its first voxel, and its columns, rows and planes.
  int first[3], box[3];
  // A cell's voxels, and the first cell and the number of cells that are sampled.
  int cell[3], first_cell[3], cells[3];
  // The voxels in 4 mm and in 1 mm, and the length of the latter.
  int deep[3], near[3];
  float near_mm[3];
  // For each class, in the image's units: its mean, and how far a voxel may lie from what its fractions
  // predict.
  float means[8], tolerances[8];
  // The intensity of shade 0, the way from there to shade 1, and the intensity that the bias field multiplies
  // from.
  float base, contrast, origin;
  int classes, channel, channels;
  int has_lesions, has_atlas;
} SampleRule;

#define SAMPLE_LESION 1
// Its intensity is far from what its fractions predict.
#define SAMPLE_UNEXPLAINED 2
// WM lies 4 mm away on each side.
#define SAMPLE_DEEP_WHITE 4

// One voxel of the mask, for the verdict.
typedef struct {
  // 0 if the cell has no sample, and the rest is then undefined.
  unsigned char label;
  unsigned char flags;
  // On each side, the label of the mask's last voxel if that is within a cell, else 0.
  unsigned char surface[6];
  unsigned short voxel[3];
  float raw;
  // Its intensity without the bias, on the scale of the rule's base and contrast.
  float shade;
  // Its fractions, and the atlas at its place, on the scale of Atlas::tissues.
  float tissue, atlas_tissue;
  // In shades a mm. It is NaN at the mask's edge, and unless the shade is about a half.
  float slope;
} Sample;

// NOLINTEND(modernize-use-using)
