// What the host and the kernels of the shared operations share.

#define VOXELS_PER_BLOCK 1024

// How the voxels of an image on the device are stored.
#define STORED_UINT8 0
#define STORED_UINT16 1
#define STORED_INT16 2
#define STORED_FLOAT32 3

// NOLINTBEGIN(modernize-use-using): OpenCL C has only typedef.
/// One launch of a resampling. The source and the target may each be a slab of their planes.
typedef struct {
  // From a voxel of the whole target to one of the whole source.
  float to_source[3][4];
  int source_size[3];
  int stored;
  // The target voxels that lie from this plane of the source to just before that one are written.
  int first_source_plane, end_source_plane;
  int width, height, first_target_plane, voxels;
  // See ops::Scaling.
  float missing, offset, gain, low, high;
} Resampling;
// NOLINTEND(modernize-use-using)
