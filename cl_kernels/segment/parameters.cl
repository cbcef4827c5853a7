// What the host sends before a pass; src/engine/parameters.cpp writes these structs float by float.
// Logarithms are to base 2.

#define CLASSES (2 * TISSUES - 1)
#define BIAS_SIDE 7
#define DARKEST 1e-3f
#define BRIGHTEST 16.0f

typedef struct {
  float origin[CHANNELS];
  float inverse_unit[CHANNELS];
  // x, counted from the box's first column, to the field's coordinate.
  float x_slope, x_intercept;
  float y_slope, z_slope;
} Units;

typedef struct {
  Units units;
  float face_weights[8];
  float reach[3];
  float edge_sensitivity[CHANNELS];
} NoiseProbe;

typedef struct {
  Units units;
  float weights[8];
  float sensitivity[CHANNELS];
} NoiseFilter;

typedef struct {
  float centre[CHANNELS];
  float whiten[CHANNELS * (CHANNELS + 1) / 2];
  float direction[CHANNELS];
  float half_length, inverse_length, log_peak;
} ClassDensity;

typedef struct {
  Units units;
  ClassDensity classes[CLASSES];
  float low[CHANNELS], high[CHANNELS];
  float neighbour_weights[8];
  float smoothing, damping, interior, prior_weight, prior_floor, inverse_outlier_distance;
  // [channel][power of z][power of y][power of x]
  float fields[CHANNELS][BIAS_SIDE][BIAS_SIDE][8];
} Round;

// A channel in the model's units, from a packed buffer that holds NaN outside the mask.
INLINE floatv model_intensity(__global const float* raw, Site site, int channel, __constant Units* units) {
  const floatv value = ALIGNED(float, raw + packed_index(site, channel, CHANNELS));
  const floatv scaled = (value - units->origin[channel]) * units->inverse_unit[channel];
  return value == value ? bounded(scaled, DARKEST, BRIGHTEST) : (floatv)0.0f;
}
