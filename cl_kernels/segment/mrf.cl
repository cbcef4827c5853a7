// The mean field of the MRF. A voxel's state is the mean place of its tissues, with 1 added on the first
// axis, and 0 outside the mask. Only the first axis is read from a tile or a texture.
//
// TILED_NEIGHBOURS   whether a group first copies the states around its block into local memory
// TEXTURE_NEIGHBOURS whether the states are read from an image, to which the host copies them; needs LANES 1

#define TILE_ROW (STRIP + 2)
#define TILE_SIDE (BLOCK_SIDE + 2)
#define TILE_FLOATS (TILED_NEIGHBOURS ? TILE_ROW * TILE_SIDE * TILE_SIDE : 1)

#if TILED_NEIGHBOURS
#define STATE_SPACE __local
#else
#define STATE_SPACE __global
#endif

#if TEXTURE_NEIGHBOURS
#define TEXTURE __read_only image3d_t
#else
#define TEXTURE __global const float*
#endif

typedef struct {
  STATE_SPACE const float* here;
  int row, plane;
  int4 texel;
  __global const float* stored;
  uint4 slab;
} States;

INLINE void load_tile(__global const float* state, __global const ushort4* strips, uint4 slab, Block block,
                      __local float* tile) {
#if TILED_NEIGHBOURS
  const uint left = block.x - block.lane, top = block.corner & 0xFFFF, front = block.corner >> 16;
  const uint back = strips[block.end_strip - 1].z;
  for (uint i = get_local_id(0); i < TILE_FLOATS; i += GROUP) {
    const uint y = top + i / TILE_ROW % TILE_SIDE, z = front + i / (TILE_ROW * TILE_SIDE);
    const bool in_buffer = y < slab.w + 2 && z <= back + 2;
    tile[i] =
        in_buffer ? state[dense_index(slab, left + i % TILE_ROW, y, z) - offset_of(slab, 1, 1, 1)] : 0.0f;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

INLINE States states_around(__global const float* state, __local const float* tile, uint4 slab, Block block,
                            Site site) {
  States states;
#if TILED_NEIGHBOURS
  states.row = TILE_ROW;
  states.plane = TILE_ROW * TILE_SIDE;
  states.here = tile + (site.z - (block.corner >> 16) + 1) * states.plane +
                (site.y - (block.corner & 0xFFFF) + 1) * states.row + site.lane + 1;
#else
  states.row = row_stride(slab);
  states.plane = plane_stride(slab);
  states.here = state + site.dense;
#endif
  states.texel = (int4)((int)block.x, (int)site.y + BORDER_ROWS, (int)site.z + 1, 0);
  states.stored = state + site.dense;
  states.slab = slab;
  return states;
}

INLINE floatv neighbour_state(States states, TEXTURE texture, int dx, int dy, int dz) {
#if TEXTURE_NEIGHBOURS
  const sampler_t zero_border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
  // A volume that fits no image is given a placeholder, one texel wide.
  if (get_image_width(texture) > 1)
    return read_imagef(texture, zero_border, states.texel + (int4)(dx, dy, dz, 0)).x;
#endif
#if TILED_NEIGHBOURS
  return LOAD(states.here + (dz * states.plane + dy * states.row + dx));
#else
  return FLOATS_AT(states.here + (dz * states.plane + dy * states.row + dx));
#endif
}

INLINE floatv stored_state(States states, int axis, int dx, int dy, int dz) {
  return FLOATS_AT(states.stored + (axis * map_stride(states.slab) + offset_of(states.slab, dx, dy, dz)));
}

typedef struct {
  floatv weight;
  floatv place[STATE_AXES];
} MeanField;

INLINE void mean_field(States states, TEXTURE texture, __constant Round* model, MeanField* neighbours) {
  floatv weight = 0.0f, sums[STATE_AXES];
  FOR_EACH_AXIS(a) sums[a] = 0.0f;
  FOR_EACH_OFFSET(dx, dy, dz) {
    if (AXES_CROSSED(dx, dy, dz) == 0 || AXES_CROSSED(dx, dy, dz) > NEIGHBOUR_AXES) continue;
    const floatv state = neighbour_state(states, texture, dx, dy, dz);
    const float closeness = model->neighbour_weights[NEIGHBOUR_KIND(dx, dy, dz)];
    weight += closeness * smaller(state, (floatv)1.0f);
    FOR_EACH_AXIS(a) sums[a] += closeness * (a == 0 ? state : stored_state(states, a, dx, dy, dz));
  }
  neighbours->weight = weight;
  FOR_EACH_AXIS(a) neighbours->place[a] = sums[a] / (weight + 1e-12f) - (float)(a == 0);
}

INLINE floatv unlikeness(__constant ClassDensity* density, const MeanField* neighbours) {
  floatv total = squared(density->place[0] - neighbours->place[0]);
  UNROLLED for (int a = 1; a < STATE_AXES; ++a) total += squared(density->place[a] - neighbours->place[a]);
  return total;
}

INLINE floatv next_state(const floatv* fractions, States states, int axis, __constant Round* model) {
  floatv state = (float)(axis == 0);
  UNROLLED for (int k = 0; k < TISSUES; ++k) state += model->classes[k].place[axis] * fractions[k];
  const floatv damping = where_inside(stored_state(states, 0, 0, 0, 0), (floatv)model->damping);
  return state + damping * (stored_state(states, axis, 0, 0, 0) - state);
}
