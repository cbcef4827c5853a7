"""The cortex's scores on real scans must not drop. tools/benchmarks/cortex.py gives them."""

import os
import pathlib
import unittest

import nibabel
import numpy as np
from cortex import (
    against_freesurfer,
    change_with_noise,
    difference,
    rescan_difference,
    score_parcels,
    thickness_of,
    thinning_read,
)
from segmenter import ROOT, Segmenter

DATA = ROOT.parent / "shared/data"


@unittest.skipUnless(DATA.is_dir(), f"no test data at {DATA}")
class RealCortex(unittest.TestCase):
    def setUp(self):
        self.mixel = self.enterContext(Segmenter(pathlib.Path(os.environ["MIXEL"])))

    def test_the_sample_agrees_with_freesurfer(self):
        correlation, offset_mm = against_freesurfer(self.mixel, DATA)
        self.assertGreater(correlation, 0.9)
        self.assertLess(abs(offset_mm), 0.3)

    def test_bright_arteries_are_not_white_matter(self):
        # Taken for it, they would cut the insula and the cingulate cortex down to about 2 mm.
        thickness = thickness_of(self.mixel, DATA / "heads/openneuro_uts01/t1.nii.gz")
        for side in ("Left", "Right"):
            self.assertGreater(thickness[f"{side}-Insula"], thickness["mean"])

    def test_rescan(self):
        regions, mean = rescan_difference(self.mixel, DATA)
        self.assertLess(regions, 0.018)
        self.assertLess(abs(mean), 0.006)

    def test_noise_does_not_thin_the_cortex(self):
        for _, mean in change_with_noise(self.mixel, DATA / "heads/uih_1/t1.nii.gz", (0.03, 0.06)):
            self.assertLess(abs(mean), 0.02)

    def test_parcels(self):
        overlaps, volumes = zip(*(score_parcels(self.mixel, case) for case in (DATA / "parcels").iterdir()))
        self.assertGreater(np.mean(overlaps), 0.831)
        found, true = np.sum(volumes, (0, 2))
        self.assertLess(found / true, 1.25)

    def test_a_known_thickness_and_its_loss(self):
        mean, (share,) = thinning_read(self.mixel, DATA / "sim/s04_n3_b30", (0.1,))
        self.assertAlmostEqual(mean, 2.5, delta=0.15)
        self.assertAlmostEqual(share, 1, delta=0.2)

    def test_the_order_of_the_axes_does_not_matter(self):
        image = DATA / "heads/philips_mprage/t1.nii.gz"
        turned = self.mixel.folder / "turned.nii"
        nibabel.save(nibabel.load(image).as_reoriented(np.array([[2, -1], [0, 1], [1, -1]])), turned)
        regions, mean = difference(thickness_of(self.mixel, image), thickness_of(self.mixel, turned))
        self.assertLess(regions, 0.005)
        self.assertLess(abs(mean), 0.002)
