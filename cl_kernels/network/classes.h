// What the labeller tells apart, in the order of its outputs and of tools/network/classes.py.
enum Class {
  // Outside the cavity of the skull, or what stripping has removed.
  outside,
  csf,
  // Falx, tentorium, the dura under the skull and the venous sinuses.
  dura,
  lateral_ventricle,
  temporal_horn,
  third_ventricle,
  fourth_ventricle,
  cortex,
  cerebellar_cortex,
  hippocampus,
  amygdala,
  accumbens,
  thalamus,
  putamen,
  pallidum,
  caudate,
  ventral_dc,
  stem,
  white_matter,
  cerebellar_white_matter,
  lesion,
  // A tumour with its oedema, or the cavity that surgery or an infarct leaves.
  mass,
  class_count
};
