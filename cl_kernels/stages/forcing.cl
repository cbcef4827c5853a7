// Hard priors where the user has corrected the result. src/stages/correct/forcing.cpp is the reference.

// `components` has, for each region, a bit for each prior that it allows.
KERNEL void force_priors(BLOCK_RANGE, int strip_count, __global const ushort* restrict components,
                         int first_strip, __global const ushort* restrict forced,
                         __global const uchar* restrict priors, __global uchar* restrict hard) {
  OPEN_STRIPS(begin, end, strip_count);
  FOR_EACH_IN_ROWS(k, s, begin, end, PRIOR_COUNT) {
    const int map = s * PRIOR_COUNT + k;
    vstore16(vload16(map, priors), map, hard);
    // Few strips are corrected.
    if (!any(vload16(s, forced) != (ushort16)0)) continue;
    NOT_VECTORISED for (int lane = 0; lane < STRIP; ++lane) {
      const int region = forced[s * STRIP + lane] >> 1;
      if (region != 0) hard[map * STRIP + lane] = (components[region] >> k & 1) * UCHAR_MAX;
    }
  }
}
