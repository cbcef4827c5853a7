// Totals over all blocks, which src/stages/totals.hpp reads. Integers add up the same in any order.

INLINE void clear_sums(__local uint* sums, int count) {
  FOR_EACH_IN_GROUP(k, count) sums[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Nothing is carried between the words, because on a Cayman a global atomic cannot return the old value.
INLINE void add_to_totals(__local const uint* sums, int count, __global uint* totals) {
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(k, count) {
    if (sums[k] == 0) continue;
    atomic_add(totals + 2 * k, sums[k] % TOTAL_UNIT);
    atomic_add(totals + 2 * k + 1, sums[k] / TOTAL_UNIT);
  }
}
