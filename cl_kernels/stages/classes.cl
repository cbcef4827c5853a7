// What follows from the labeller's shares of each cell. src/stages/find/labelling.hpp states what these
// compute.

#define FOR_EACH_CELL(i, count)                                                              \
  OPEN_BLOCK(block);                                                                         \
  const int begin = block * CELLS_PER_BLOCK - first_plane * size.x * size.y;                 \
  const int end = min((block + 1) * CELLS_PER_BLOCK, count) - first_plane * size.x * size.y; \
  NOT_VECTORISED for (int i = begin + LOCAL_ID; i < end; i += GROUP)

#define OCTET_OF(cell, k) (((__global const uchar8*)(cell))[k])

// `weights` and the first half of `more` are those of the classes. The second half of `more` is what is
// added, the gain of `ceiling`, and whether there is one.
KERNEL void weigh_classes(BLOCK_RANGE, int4 size, float16 weights, float16 more, int first_plane,
                          __global const uchar* restrict shares, __global const float* restrict ceiling,
                          __global float* restrict map) {
  FOR_EACH_CELL(i, size.w) {
    __global const uchar* cell = shares + i * SHARE_BYTES;
    const float8 terms = weights.lo * convert_float8(OCTET_OF(cell, 0)) +
                         weights.hi * convert_float8(OCTET_OF(cell, 1)) +
                         more.lo * convert_float8(OCTET_OF(cell, 2));
    const float4 halves = terms.lo + terms.hi;
    const float sum = (halves.x + halves.z) + (halves.y + halves.w) + more.s8;
    map[i] = more.sa > 0.0f && ceiling[i] * more.s9 < sum ? ceiling[i] * more.s9 : sum;
  }
}

// A sample stands for a cube of eight cells. `size` is that of the samples.
KERNEL void summarise_cells(BLOCK_RANGE, int4 size, int cell_plane, __global const uchar* restrict shares,
                            int first_plane, __global ushort4* restrict samples) {
  FOR_EACH_CELL(i, size.w) {
    const int row = 2 * size.x * SHARE_BYTES, plane = 2 * size.y * row,
              z = first_plane + i / (size.x * size.y);
    __global const uchar* cell = shares + (2 * z - cell_plane) * plane + 2 * (i / size.x % size.y) * row +
                                 2 * (i % size.x) * SHARE_BYTES;
    int cavity = 8 * WHOLE_CELL;
    UNROLLED for (int k = 0; k < 8; ++k) cavity -=
        cell[k / 4 * plane + k / 2 % 2 * row + k % 2 * SHARE_BYTES + outside];
    const int fluid = cell[lateral_ventricle] + cell[csf] * 3 / 4, grey = cell[cortex],
              white = cell[white_matter];
    const int share = max(max(fluid, (int)cell[dura]), max(grey, white));
    const int tissue = share == fluid ? 0 : share == grey ? 1 : share == white ? 2 : 3;
    samples[i] = convert_ushort4((int4)(tissue, share, (int)cell[outside], cavity));
  }
}

// src/stages/judge/opinion.hpp states what this computes.
KERNEL void condense_classes(BLOCK_RANGE, int4 size, int first_plane, __global const uchar* restrict shares,
                             __global uchar4* restrict opinion) {
  FOR_EACH_CELL(i, size.w) {
    __global const uchar* cell = shares + i * SHARE_BYTES;
    int fluid = 0, grey = 0, white = 0, most = 0;
    UNROLLED for (int k = 0; k < class_count; ++k) {
      const int share = cell[k];
      fluid += k >= csf && k <= fourth_ventricle ? share : 0;
      grey += k >= cortex && k <= caudate ? share : 0;
      white += k >= ventral_dc && k <= lesion ? share : 0;
      most = max(most, share);
    }
    opinion[i] = convert_uchar4(min((int4)(fluid, grey, white, WHOLE_CELL - most), (int4)WHOLE_CELL));
  }
}

// `flair` is 1 if `upright` and `mirrored` are a FLAIR's labellings, and 2 if `view` is given too.
KERNEL void gather_classes(BLOCK_RANGE, int4 size, int is_stripped, int flair, int first_plane,
                           __global const uchar* shares, __global const uchar* upright,
                           __global const uchar* mirrored, __global const float* view,
                           __global uchar16* restrict gathered, __global uint* restrict contenders) {
  FOR_EACH_CELL(i, size.w) {
    __global const uchar* cell = shares + i * SHARE_BYTES;
    int lesions = cell[lesion];
    if (flair == 1 || (flair == 2 && view[i] == view[i])) {
      const int opposite = i + size.x - 1 - 2 * (i % size.x);
      lesions = (upright[i * SHARE_BYTES + lesion] + mirrored[opposite * SHARE_BYTES + lesion] + 1) / 2;
    }
    const int any = cell[mass] / 2, beyond = is_stripped != 0 ? 0 : cell[outside] * 3 / 5;
    const int ventricle = cell[lateral_ventricle] + cell[temporal_horn];
    const int fluid =
        cell[outside] - beyond + cell[csf] + ventricle + cell[third_ventricle] + cell[fourth_ventricle] + any;
    const int grey = cell[cortex] + cell[cerebellar_cortex] + cell[hippocampus] + cell[amygdala] +
                     cell[accumbens] + cell[ventral_dc] / 4 + cell[temporal_horn] / 8 + any;
    const int white = cell[white_matter] + cell[ventral_dc] + cell[lesion] + any;
#define BYTE(sum) (uchar) min((int)(sum), WHOLE_CELL)
    gathered[i] =
        (uchar16)(BYTE(fluid), BYTE(grey), BYTE(white), cell[thalamus], cell[putamen], cell[pallidum],
                  cell[caudate], BYTE(lesions), BYTE(cell[stem] + cell[cerebellar_white_matter]),
                  BYTE(ventricle), BYTE(beyond + cell[dura]), (uchar)0, (uchar4)0);

    const int8 bits = (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    int8 classes = 0;
    UNROLLED for (int k = 0; k < SHARE_BYTES / 8; ++k) classes |=
        (convert_int8(OCTET_OF(cell, k)) >= LEAST_CONTENDER) & (bits << 8 * k);
    const int4 halves = classes.lo | classes.hi;
    contenders[i] = halves.x | halves.y | halves.z | halves.w;
  }
}
