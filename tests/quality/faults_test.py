"""Spoilt copies of one real head must come out right, or be flagged with their cause."""

import os
import pathlib
import unittest

from segmenter import ROOT, Segmenter

DATA = ROOT.parent / "shared/data"


@unittest.skipUnless(DATA.is_dir(), f"no test data at {DATA}")
class Faults(unittest.TestCase):
    def setUp(self):
        self.mixel = self.enterContext(Segmenter(pathlib.Path(os.environ["MIXEL"])))

    def statistics(self, name, *options):
        self.mixel.run([DATA / f"{name}.nii.gz"], *options)
        return self.mixel.statistics()

    def test_mendable_faults_give_the_clean_volumes(self):
        clean = self.statistics("faults/clean_brain")
        self.assertEqual(clean["quality"]["reasons"], [])
        for name in ("spline_ripples", "faded_edge", "loose_rim", "bright_voxels"):
            with self.subTest(name):
                volumes = self.statistics(f"faults/{name}")["volumes_ml"]
                for tissue in ("GM", "WM"):
                    self.assertAlmostEqual(volumes[tissue] / clean["volumes_ml"][tissue], 1, delta=0.03)

    def test_good_scans_pass_with_their_masks(self):
        for name in ("faults/clean_head", "labelled/1125/t1"):
            with self.subTest(name):
                statistics = self.statistics(name)
                self.assertEqual(statistics["quality"]["verdict"], "pass", statistics["quality"])
                self.assertNotIn("left out of the mask", " ".join(statistics["notes"]))

    def test_other_faults_are_flagged_with_their_cause(self):
        for name, options, verdict, code in (
            ("saturated", (), "fail", "saturated"),
            ("motion", (), "fail", "motion"),
            ("half_spacing", (), "fail", "brain_too_small"),
            ("newborn_contrast", (), "check", "brain_too_small"),
            ("clean_head", ("--mask", "nonzero", "--atlas", "none"), "fail", "brain_too_large"),
        ):
            with self.subTest(name):
                quality = self.statistics(f"faults/{name}", *options)["quality"]
                self.assertEqual(quality["verdict"], verdict)
                self.assertIn(code, [reason["code"] for reason in quality["reasons"]])
