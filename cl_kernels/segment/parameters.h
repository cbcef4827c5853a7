// What the host and the segmentation kernels share. Both compile this file, so it holds only macros and
// structs of floats. Logarithms are to base 2, and intensities in the model's units unless said.

#define MOST_CHANNELS 4
#define MOST_CLASSES 24
#define MOST_STATE_AXES 3
// The rows and the planes along the side of a block.
#define BLOCK_SIDE 8
// Powers of each coordinate in the bias field, and the floats that hold those of x.
#define BIAS_SIDE 7
#define BIAS_ROW 8
// No real field's natural logarithm comes near this; it keeps a wild one finite.
#define LARGEST_LOG_FIELD 8.0f
// Intensities are positive, which leaves 0 to mark the voxels outside the mask.
#define DARKEST 1e-3f
#define BRIGHTEST 16.0f
// Brighter than any tissue under any coil: a vessel, or a fault. It says nothing of the noise.
#define BEYOND_TISSUE 2.5f
// Keeps products of probabilities clear of denormal numbers, which are slow or flushed.
#define LEAST_LOG_ODDS (-40.0f)
// The slope of the logistic curve that is closest to the normal distribution function.
#define LOGISTIC_SLOPE 1.7f
// A whole voxel, in the units of the tissues' shares and of the further components'.
#define WHOLE_SHARE 32768
#define WHOLE_PART 255
// See is_visited in src/model/voxel_work.hpp.
#define GOLDEN_TURN 2654435769u
// The empty border of a dense buffer.
#define BORDER_ROWS 2
#define BORDER_PLANES 1

// NOLINTBEGIN(modernize-use-using): OpenCL C has only typedef.
typedef struct {
  // From the input's units.
  float origin[MOST_CHANNELS];
  float inverse_unit[MOST_CHANNELS];
  // From a voxel's place in the mask's box to the field's coordinates.
  float x_slope, x_intercept;
  float y_slope, z_slope;
} Units;

// The next five follow the structs of the same names in src/model/.
typedef struct {
  Units units;
  float face_weights[8];
  float reach[3];
  float edge_sensitivity[MOST_CHANNELS];
} NoiseProbe;

typedef struct {
  Units units;
  float weights[8];
  float sensitivity[MOST_CHANNELS];
} NoiseFilter;

typedef struct {
  float centre[MOST_CHANNELS];
  float whiten[MOST_CHANNELS * (MOST_CHANNELS + 1) / 2];
  float direction[MOST_CHANNELS];
  float half_widths[MOST_CHANNELS];
  float place[MOST_STATE_AXES];
  float half_length, inverse_length, log_peak;
} ClassDensity;

typedef struct {
  // [power of z][power of y][power of x]
  float coefficients[BIAS_SIDE][BIAS_SIDE][BIAS_ROW];
} BiasField;

// What removes the bias field from one channel. Its units are those of the first.
typedef struct {
  Units units;
  BiasField field;
} Correction;

typedef struct {
  Units units;
  ClassDensity classes[MOST_CLASSES];
  float low[MOST_CHANNELS], high[MOST_CHANNELS];
  float neighbour_weights[8];
  float smoothing, damping, interior, prior_weight, prior_floor, inverse_outlier_distance, thinning;
  // Last, so that only those of the present channels need be sent.
  BiasField fields[MOST_CHANNELS];
} Round;
// NOLINTEND(modernize-use-using)
