// The cortex and what borders it. src/stages/cortex/ribbon.cpp is the reference.

// `steps` is the voxels in 1 mm, and then whether there is `forced`. The places are Warp::nearest, before and
// after each side's folds were registered.
KERNEL void paint_ribbon(STRIP_ARGUMENTS, int4 steps, __global const Vote* restrict vote,
                         __global const uchar* restrict roles, __global const uchar* restrict territories,
                         __global const uint* restrict cortex_shares, __global const int* restrict places,
                         __global const int* left_places, __global const int* right_places,
                         __global const ushort* restrict forced, __global const ushort* restrict fractions,
                         __global const uchar* restrict seen, __global const float* restrict shades,
                         __global uchar4* restrict ribbon) {
#pragma OPENCL FP_CONTRACT OFF
  OPEN_STRIPS(begin, end, box.w);
  __global const uchar* grey_territories = territories + vote->size[0] * vote->size[1] * vote->size[2];
  FOR_EACH_IN_ROWS(lane, s, begin, end, STRIP) {
    if (!IS_INSIDE(strips[s], lane)) continue;
    const int i = s * STRIP + lane;
    const int4 voxel = voxel_of(strips[s], lane);
    const int named = NAMED_REGION(cortex_shares[i]), role = roles[named];
    const float fluid = fractions[s * 3 * STRIP + lane] * (1.0f / WHOLE_SHARE);
    float shade = shades[AT(voxel)];
    if (fluid > 0.5f && shade > 1.0f - fluid) shade = 1.0f - fluid;
    const int by_user = steps.w != 0 ? forced[i] : 0;
    if (by_user != 0) shade = 1.0f - fluid + fractions[(s * 3 + 2) * STRIP + lane] * (1.0f / WHOLE_SHARE);

    float peak = 1.0f;
    if (role == ROLE_BY_SHADE && shade > 1.0f && shade < 2.0f) {
      peak = LEAST_PEAK;
      NOT_VECTORISED for (int k = 0; k < 27; ++k) {
        const int4 there = voxel + cube_way(k) * steps;
        if (lies_in(box, there)) peak = larger(peak, shades[AT(there)] - 1.0f);
      }
    }
    int white = (int)(bounded((shade - 1.0f) / smaller(peak, 1.0f), 0.0f, 1.0f) * WHOLE_BYTE + 0.5f);
    int solid = (int)(bounded(shade, 0.0f, 1.0f) * WHOLE_BYTE + 0.5f);
    const int most_white = WHITE_FOR_SEEN * seen[(s * SEEN_COUNT + SEEN_WHITE) * STRIP + lane];
    const bool is_artery = by_user == 0 && white > WHOLE_BYTE / 2 && most_white <= WHOLE_BYTE / 2;
    if (role == ROLE_APART || is_artery) white = solid = 0;
    if (role == ROLE_WHITE || role == ROLE_DEEP) white = solid = WHOLE_BYTE;

    const int side = (by_user != 0 ? by_user : places[i]) & 1;
    int region = 0;
    if (CORTEX_SHARE(cortex_shares[i]) > 0) {
      region = grey_territories[(side == 0 ? left_places[i] : right_places[i]) >> 1];
      if (vote->class_of[region] != cortex) region = CORTEX_REGION(cortex_shares[i]);
    }
    const int flags = (role == ROLE_DEEP ? FLOOR_OTHER : FLOOR_WHITE) |
                      (vote->class_of[named] == cortex ? NAMED_CORTEX : 0) | side * ON_RIGHT;
    ribbon[AT(voxel)] = convert_uchar4((int4)(white, solid, region, flags));
  }
}
