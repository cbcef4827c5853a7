// Reading a scan in the type that it is stored in.

// Runs `STATEMENT(type)` for that type. The choice stands outside the statement's loops, so that they
// vectorise.
#define WITH_STORED_TYPE(stored, STATEMENT) \
  if ((stored) == STORED_UINT8) {           \
    STATEMENT(uchar)                        \
  } else if ((stored) == STORED_UINT16) {   \
    STATEMENT(ushort)                       \
  } else if ((stored) == STORED_INT16) {    \
    STATEMENT(short)                        \
  } else {                                  \
    STATEMENT(float)                        \
  }

#define VOXELS_OF(type, scan) ((__global const type*)(scan))
