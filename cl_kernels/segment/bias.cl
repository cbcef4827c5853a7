// The bias field: a polynomial, evaluated along y and z once a row and along x for each voxel.

// Writes the coefficients of the powers of x: rows[z][y][channel]. A block is a plane.
KERNEL void bias_rows(uint first_block, uint end_block, __constant Round* model, uint rows_per_plane,
                      __global float8* restrict rows) {
  const uint plane = first_block + get_group_id(0);
  if (plane >= end_block) return;
  for (uint row = get_local_id(0); row < rows_per_plane; row += GROUP) {
    for (int c = 0; c < CHANNELS; ++c)
      rows[(plane * rows_per_plane + row) * CHANNELS + c] =
          field_row(&model->fields[c], &model->units, row, plane);
  }
}

// The first step of the fit's sums: each cell's quantities times powers of x, as cell_sums[cell][column].
// CLBlast then does y and z. A block is a cell.
KERNEL void sum_cells(uint first_block, uint end_block, __global const uint4* restrict blocks,
                      __global const uint* restrict cell_blocks, __global const int2* restrict columns,
                      uint column_count, __global const float4* restrict x_powers, uint width,
                      __global const float4* restrict block_sums, __global float* restrict cell_sums) {
  const uint cell = first_block + get_group_id(0);
  if (cell >= end_block) return;
  for (uint i = get_local_id(0); i < column_count; i += GROUP) {
    const int2 column = columns[i];
    float4 total = 0.0f;
    for (uint block = cell_blocks[cell]; block < cell_blocks[cell + 1]; ++block) {
      __global const float4* sums = block_sums + (block * QUANTITIES + column.x) * (STRIP / 4);
      __global const float4* powers = x_powers + (column.y * width + blocks[block].z) / 4;
      total += (sums[0] * powers[0] + sums[1] * powers[1]) + (sums[2] * powers[2] + sums[3] * powers[3]);
    }
    cell_sums[cell * column_count + i] = (total.x + total.y) + (total.z + total.w);
  }
}
