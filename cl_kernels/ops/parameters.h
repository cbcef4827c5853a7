// What the host and the kernels of the shared operations share.

#define VOXELS_PER_BLOCK 1024

// How the voxels of an image on the device are stored.
#define STORED_UINT8 0
#define STORED_UINT16 1
#define STORED_INT16 2
#define STORED_FLOAT32 3
