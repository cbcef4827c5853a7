// Hard priors where the user has corrected the result. src/stages/correct/forcing.cpp is the reference.

// `components` has, for each region, a bit for each prior that it allows.
KERNEL void force_priors(BLOCK_RANGE, int strip_count, __global const ushort* restrict components,
                         int first_strip, __global const ushort* restrict forced,
                         __global uchar* restrict priors) {
  OPEN_STRIPS(begin, end, strip_count);
  FOR_EACH_IN_ROWS(lane, s, begin, end, STRIP) {
    const int region = forced[s * STRIP + lane] >> 1;
    if (region == 0) continue;
    NOT_VECTORISED for (int k = 0; k < PRIOR_COUNT; ++k) priors[(s * PRIOR_COUNT + k) * STRIP + lane] =
        (components[region] >> k & 1) * UCHAR_MAX;
  }
}
