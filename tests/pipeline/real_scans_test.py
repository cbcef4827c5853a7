"""Accuracy on real scans must not drop. The floors lie a little under what tools/benchmarks/accuracy.py gives."""

import os
import pathlib
import subprocess
import unittest

from real_scans import miss_after_motion, parenchyma_of, rescan_difference, score_anatomy, score_head, score_lesions
from segmenter import ROOT, Segmenter
from simulate import after_gadolinium, proton_density

DATA = ROOT.parent / "shared/data"


@unittest.skipUnless(DATA.is_dir(), f"no test data at {DATA}")
class RealScans(unittest.TestCase):
    def setUp(self):
        self.mixel = self.enterContext(Segmenter(pathlib.Path(os.environ["MIXEL"])))

    def test_structures_and_tissues(self):
        # Of the structures' mean Dice, GM's and WM's. The first two are one young person, and the last is 83.
        floors = {"1003": (0.818, 0.925, 0.915), "1023": (0.803, 0.925, 0.926), "1125": (0.823, 0.91, 0.912)}
        scores = {case: score_anatomy(self.mixel, DATA / "labelled" / case) for case in floors}
        for case, score in scores.items():
            with self.subTest(case):
                for found, floor in zip((score.mean_structure, score.gm, score.wm), floors[case]):
                    self.assertGreater(found, floor, score)
        self.assertLess(rescan_difference(scores["1003"], scores["1023"]), 0.025)
        self.assertLess(max(scores["1003"].lesions_ml, scores["1023"].lesions_ml), 1)
        # It has caps on the ventricles' horns, and spots.
        self.assertGreater(scores["1125"].lesions_ml, 0.8)

    def test_lesions(self):
        floors = {
            ("ljubljana_patient07", "t1", "flair"): 0.62,
            ("ljubljana_patient19", "t1", "flair"): 0.84,
            ("ljubljana_patient26", "t1", "flair"): 0.73,
            ("toshiba_104252", "t1", "flair"): 0.55,
            ("toshiba_105465", "t1", "flair"): 0.59,
            ("ljubljana_patient19", "t1"): 0.58,
            ("ljubljana_patient26", "flair"): 0.71,
        }
        for (case, *images), floor in floors.items():
            with self.subTest(case, images=images):
                score = score_lesions(self.mixel, DATA / "lesions" / case, images)
                self.assertGreater(score.dice, floor)
                if len(images) == 2:
                    self.assertLess(score.labelled_gm, 0.15)

    def test_heads_of_other_contrasts(self):
        case = DATA / "sim/s20_n7_b50"
        heads = {
            "t2": (case / "t2.nii.gz", 0.975),
            "pd": (proton_density(case, self.mixel.folder / "pd.nii"), 0.977),
            "t1": (after_gadolinium(case, self.mixel.folder / "gadolinium.nii"), 0.956),
        }
        for contrast, (image, floor) in heads.items():
            with self.subTest(contrast):
                score = score_head(self.mixel, case, image)
                self.assertEqual(score.contrast, contrast)
                self.assertGreater(score.mask_dice, floor)
                self.assertLess(abs(score.parenchyma_error), 0.035)

    def test_raw_images_of_one_head_agree(self):
        images = {kind: DATA / f"clinical/patient01_study1/{kind}.nii.gz" for kind in ("t1", "t2", "flair")}
        found = {kind: parenchyma_of(self.mixel, image) for kind, image in images.items()}
        for kind, own in found.items():
            self.assertEqual(own.contrast, kind)
            self.assertLess(abs(own.difference_from(found["t1"])), 0.04, kind)
        # Of all pairs, a FLAIR says least of a T2.
        self.assertLess(miss_after_motion(self.mixel, images["flair"], images["t2"]), 0.5)

    def test_a_second_raw_flair_agrees_with_its_t1(self):
        found = {
            kind: parenchyma_of(self.mixel, DATA / f"clinical/patient19_study2/{kind}.nii.gz")
            for kind in ("t1", "flair")
        }
        self.assertEqual([own.contrast for own in found.values()], list(found))
        self.assertLess(abs(found["flair"].difference_from(found["t1"])), 0.045)

    def test_two_people_are_refused(self):
        # Both were brought to MNI space, so they differ in little but their folds.
        images = [DATA / f"lesions/ljubljana_patient{number}/t1.nii.gz" for number in ("07", "26")]
        done = subprocess.run(self.mixel.command(images), capture_output=True, text=True, check=False)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("cannot be of the same head", done.stderr)
