// What the host and the kernels of the shared operations share.

// The voxels along x that a packed image stores together, and the strips that make a block of work.
#define STRIP 16
#define STRIPS_PER_BLOCK 64

#define ROWS_PER_BLOCK 8
#define WORDS_PER_BLOCK 4096
#define FLAGS_PER_BLOCK 1024
#define ENTRIES_PER_BLOCK 1024

// How the voxels of a scan on the device are stored.
#define STORED_UINT8 0
#define STORED_UINT16 1
#define STORED_INT16 2
#define STORED_FLOAT32 3

// The most voxels along x that one group shrinks.
#define SHRUNK_AT_ONCE 1024

// The voxels to each side that a blur reads.
#define BLUR_REACH 4

#define HISTOGRAM_BINS 4096
#define STRIPS_PER_HISTOGRAM 512
