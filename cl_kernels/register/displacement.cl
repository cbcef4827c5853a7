// A stored displacement, as registration::Displacement passes it.

#define DISPLACEMENT_ARGUMENTS \
  __global const short *whole_shifts, __global const short *part_shifts, float16 lattices
#define DISPLACEMENT whole_shifts, part_shifts, lattices
