// Each class's prior at a voxel.

#if PRIORS == ATLAS_PRIORS
typedef uchar StoredPrior;
#else
typedef float StoredPrior;
#endif

typedef struct {
  // False if an atlas rules the class out for all of this work-item's voxels. It is then skipped, so most
  // voxels pay only for the main tissues.
  bool possible[CLASSES];
  floatv of_class[CLASSES];
} Priors;

#if PRIORS == ATLAS_PRIORS

INLINE bool any_above_zero(ucharv bytes) {
#if LANES == 1
  return bytes != 0;
#elif LANES == 16
  return (as_ulong(bytes.lo) | as_ulong(bytes.hi)) != 0;
#else
  return any(bytes != (uchar)0);
#endif
}

// Whether any class with a map of its own is possible beside the main tissues.
INLINE bool has_further_classes(__global const uchar* stored, Site site) {
  ucharv bytes = (uchar)0;
  UNROLLED for (int map = TISSUES; map < PRIOR_MAPS; ++map) bytes |=
      ALIGNED(uchar, stored + packed_index(site, map, PRIOR_MAPS));
  return any_above_zero(bytes);
}

INLINE void load_priors(__global const uchar* stored, Site site, __constant Round* model, bool further,
                        Priors* priors) {
  FOR_EACH_CLASS(i) {
    if (OWN_PRIOR(i) >= 0) {
      const ucharv bytes = ALIGNED(uchar, stored + packed_index(site, OWN_PRIOR(i), PRIOR_MAPS));
      priors->possible[i] = i < TISSUES || (further && any_above_zero(bytes));
      priors->of_class[i] = VECTOR(convert_float)(bytes);
    } else {
      priors->possible[i] = priors->possible[FIRST(i)] && priors->possible[SECOND(i)];
      priors->of_class[i] = smaller(priors->of_class[FIRST(i)], priors->of_class[SECOND(i)]);
    }
  }
}

INLINE floatv with_prior(floatv log_density, floatv prior, __constant Round* model) {
  return prior > 0.0f ? log_density : (floatv)-1e30f;
}
// Outside the exponent, which saves a logarithm.
INLINE floatv times_prior(floatv density, floatv prior) { return density * prior; }

#else

INLINE void load_priors(__global const float* stored, Site site, __constant Round* model, bool further,
                        Priors* priors) {
  FOR_EACH_CLASS(i) {
    priors->possible[i] = true;
    priors->of_class[i] = 1.0f;
  }
#if PRIORS == GIVEN_PRIORS
  floatv given[TISSUES];
  floatv total = 1e-30f;
  UNROLLED for (int k = 0; k < TISSUES; ++k) {
    given[k] = bounded(ALIGNED(float, stored + packed_index(site, k, TISSUES)), 0.0f, 1e30f);
    total += given[k];
  }
  const floatv scale = 0.5f / total;
  FOR_EACH_CLASS(i) {
    priors->of_class[i] =
        (given[TISSUE_OF(FIRST(i))] + given[TISSUE_OF(SECOND(i))]) * scale + model->prior_floor;
  }
#endif
}

INLINE floatv with_prior(floatv log_density, floatv prior, __constant Round* model) {
  return PRIORS == GIVEN_PRIORS ? log_density + model->prior_weight * log2(prior) : log_density;
}
INLINE floatv times_prior(floatv density, floatv prior) { return density; }

#endif
