// Peak arithmetic. A group takes one block, which is `steps` steps of 40 multiply-adds of a VECTOR for each
// work-item. Defines: REAL, float or double; VECTOR, a vector of it; and DOUBLES for the latter.

#ifdef DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Ten separate chains cover the latency of a CPU's two units, and fill the slots of a VLIW GPU.
#define FOR_EACH_CHAIN(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9)
#define START(n) VECTOR x##n = seed + (REAL)(n);
#define ADVANCE(n) x##n = x##n * factor + term;
#define ADD_UP(n) total += x##n;

// `data` is positive and `half_value` is 0.5, so the chains neither overflow nor become denormal.
__kernel void multiply_add(uint first_block, uint end_block, __global VECTOR* data, uint steps,
                           float half_value) {
  if (first_block + get_group_id(0) >= end_block) return;
  const VECTOR seed = data[get_local_id(0)];
  const REAL factor = half_value;
  const REAL term = factor + factor;
  FOR_EACH_CHAIN(START)
  for (uint step = 0; step < steps; ++step) {
    FOR_EACH_CHAIN(ADVANCE)
    FOR_EACH_CHAIN(ADVANCE)
    FOR_EACH_CHAIN(ADVANCE)
    FOR_EACH_CHAIN(ADVANCE)
  }
  VECTOR total = 0;
  FOR_EACH_CHAIN(ADD_UP)
  // Never true, but the compiler must keep the arithmetic.
  if (any(total < (VECTOR)(0))) data[0] = total;
}
