"""The command line of each pipeline that calls FAST, and the files that it then reads."""

import nibabel
import numpy
from numpy.testing import assert_allclose, assert_array_equal

from pipeline import AFFINE, FRACTIONS, MASK, TRUTH, Pipeline, agreement, load, load_each, save, scan

USUAL = "seg pveseg mixeltype pve_0 pve_1 pve_2 "


class Callers(Pipeline):
    def test_epi_reg(self):
        self.assertEqual(self.fast("-o X_fast brain"), "")
        self.assert_files("X_fast", USUAL)
        self.assert_true_fractions("X_fast")
        self.assertGreater(agreement(load("X_fast_seg")), 0.97)
        white = nibabel.load("X_fast_pve_2.nii.gz")
        self.assertEqual(white.get_data_dtype(), numpy.float32)
        assert_array_equal(white.affine, AFFINE)

    def test_fmriprep(self):
        self.fast("-I 0 -N -p -g -S 1 brain.nii.gz")
        self.assert_files("brain", USUAL + "prob_0 prob_1 prob_2 seg_0 seg_1 seg_2")
        labels, fractions = load("brain_pveseg"), load_each("brain_pve")
        self.assertGreater(agreement(labels), 0.9)
        assert_array_equal(labels > 0, MASK)
        for k in range(3):
            mine = labels == k + 1
            assert_allclose(fractions[k][mine], fractions.max(0)[mine], atol=1e-4)
            assert_array_equal(load(f"brain_seg_{k}"), load("brain_seg") == k + 1)
        posteriors = load_each("brain_prob")
        assert_allclose(posteriors.sum(0), MASK, atol=1e-4)
        self.assertGreater(agreement(1 + posteriors.argmax(0), labels), 0.98)

    def test_fsl_anat(self):
        both_times = "-o X -l 20 -b -B -t 1 --iter=10"
        self.assertIn("converged", self.fast(f"{both_times} --nopve --fixed=0 -v brain"))
        self.assert_files("X", "seg mixeltype bias restore")
        self.assert_true_field(load("X_bias"))
        assert_allclose(load("X_restore") * load("X_bias"), load("brain"), rtol=1e-5)
        self.fast(f"{both_times} brain")
        self.assert_files("X", USUAL + "bias restore")
        self.assert_true_fractions("X")

    def test_sienax(self):
        self.fast("-g -t 1 brain")
        self.assert_files("brain", USUAL + "seg_0 seg_1 seg_2")
        volumes = load_each("brain_pve").sum((1, 2, 3))
        assert_allclose(volumes, FRACTIONS.sum((1, 2, 3)), rtol=0.03)

    def test_sienax_with_two_classes_parts_the_brain_from_csf(self):
        self.fast("-g -t 1 -n 2 brain")
        self.assert_files("brain", "seg pveseg mixeltype pve_0 pve_1 seg_0 seg_1")
        csf_and_brain = numpy.stack([FRACTIONS[0], FRACTIONS[1:].sum(0)])
        self.assert_true_fractions("brain", csf_and_brain)
        self.assertGreater(agreement(load("brain_seg"), TRUTH.clip(0, 2)), 0.97)
        assert_array_equal(numpy.unique(load("brain_mixeltype")), [0, 1, 2])
        # SIENAX advises two classes for scans in which GM and WM look alike.
        save("flat.nii", scan((35, 100, 104)))
        self.fast("-p -t 1 -n 2 flat", says="")
        self.assert_true_fractions("flat", csf_and_brain)
        assert_allclose(load_each("flat_prob", 2).sum(0), MASK, atol=1e-4)
