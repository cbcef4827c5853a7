"""Accuracy on real scans must not drop. The floors lie a little under what tools/benchmarks/accuracy.py gives."""

import os
import pathlib
import unittest

from real_scans import rescan_difference, score_anatomy, score_lesions
from segmenter import ROOT, Segmenter

DATA = ROOT.parent / "shared/data"


@unittest.skipUnless(DATA.is_dir(), f"no test data at {DATA}")
class RealScans(unittest.TestCase):
    def setUp(self):
        self.mixel = self.enterContext(Segmenter(pathlib.Path(os.environ["MIXEL"])))

    def test_structures_and_tissues(self):
        # Of the structures' mean Dice, GM's and WM's. The first two are one young person, and the last is 83.
        floors = {"1003": (0.808, 0.915, 0.914), "1023": (0.792, 0.91, 0.921), "1125": (0.812, 0.902, 0.908)}
        scores = {case: score_anatomy(self.mixel, DATA / "labelled" / case) for case in floors}
        for case, score in scores.items():
            with self.subTest(case):
                for found, floor in zip((score.mean_structure, score.gm, score.wm), floors[case]):
                    self.assertGreater(found, floor, score)
        self.assertLess(rescan_difference(scores["1003"], scores["1023"]), 0.025)
        self.assertLess(max(scores["1003"].lesions_ml, scores["1023"].lesions_ml), 1)

    def test_lesions(self):
        # The least Dice, and the largest share labelled GM.
        limits = {"ljubljana_patient19": (0.7, 0.2), "toshiba_104252": (0.4, 0.1)}
        for case, (floor, ceiling) in limits.items():
            with self.subTest(case):
                score = score_lesions(self.mixel, DATA / "lesions" / case)
                self.assertGreater(score.dice, floor)
                self.assertLess(score.labelled_gm, ceiling)
