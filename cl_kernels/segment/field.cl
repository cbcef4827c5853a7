// Evaluating a bias field, which is a polynomial.

// The coefficients of the powers of x along one row.
INLINE float8 field_row(__constant BiasField* field, __constant Units* units, float row, float plane) {
  const float y = (row + 0.5f) * units->y_slope - 1.0f, z = (plane + 0.5f) * units->z_slope - 1.0f;
  float8 in_row = 0.0f;
  UNROLLED for (int b = BIAS_SIDE - 1; b >= 0; --b) {
    float8 in_plane = 0.0f;
    UNROLLED for (int power = BIAS_SIDE - 1 - b; power >= 0; --power) in_plane =
        in_plane * z + vload8(0, field->coefficients[power][b]);
    in_row = in_row * y + in_plane;
  }
  return in_row;
}

// `x` is the polynomial's coordinate.
INLINE floatv inverse_field(float8 row, floatv x) {
  // The two halves shorten the chain of dependent operations.
  const floatv xx = x * x;
  const floatv even = ((row.s6 * xx + row.s4) * xx + row.s2) * xx + row.s0;
  const floatv odd = (row.s5 * xx + row.s3) * xx + row.s1;
  const float largest = LARGEST_LOG_FIELD * M_LOG2E_F;
  return power_of_two(bounded(-(odd * x + even), -largest, largest));
}

// Of the voxels from `first` on, which counts from the layout's left.
INLINE floatv x_coordinate(float first, __constant Units* units) {
  return (first + LOAD(lane_numbers)) * units->x_slope + units->x_intercept;
}
