"""The change between real visits must not get worse. The bounds lie a little beyond what benchmarks/change.py gives."""

import os
import pathlib
import subprocess
import tempfile
import unittest

import numpy as np
from change import NUCLEI, Trial, Trials, lesion_count, score_lesions
from segmenter import ROOT

DATA = ROOT.parent / "shared/data"


@unittest.skipUnless(DATA.is_dir(), f"no test data at {DATA}")
class RealVisits(unittest.TestCase):
    def setUp(self):
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.trials = Trials(pathlib.Path(os.environ["MIXEL"]), DATA, folder)
        self.named = {
            trial.name: trial for trial in self.trials.rescans() + self.trials.losses() + self.trials.lesions()
        }

    def test_a_rescan_shows_little(self):
        visit = self.trials.run(self.named["1003-1023"])
        change, uncertainty = visit["change_percent"], visit["uncertainty_percent"]
        self.assertLess(abs(change["parenchyma"]), 0.3)
        self.assertLess(np.mean([abs(change[name]) for name in NUCLEI]), 0.5)
        self.assertGreater(np.mean([abs(change[name]) <= uncertainty[name] for name in change]), 0.88)
        self.assertLess(uncertainty["parenchyma"], 0.8)
        self.assertEqual(lesion_count(visit), 0)

    def test_a_rescan_shows_little_in_the_cortex(self):
        trials = {trial.name: trial for trial in self.trials.cortex()}
        visit = self.trials.run(trials["1003-1023"])
        for measure in ("", "thickness_"):
            change, uncertainty = visit[f"{measure}change_percent"], visit[f"{measure}uncertainty_percent"]
            regions = [name for name in change if name.startswith("ctx-")]
            self.assertLess(np.mean([abs(change[name]) for name in regions]), 1.8)
            self.assertGreater(np.mean([abs(change[name]) <= uncertainty[name] for name in regions]), 0.93)
            self.assertLess(np.mean([uncertainty[name] for name in regions]), 5.5)
        # Noise and blur that are added to one visit must not pass for thinning.
        noisy = self.trials.run(trials["1013-a"])
        self.assertLess(abs(noisy["thickness_change_percent"]["mean"]), noisy["thickness_uncertainty_percent"]["mean"])

    def test_drift_is_removed_in_a_head_whose_air_is_zero(self):
        visit = self.trials.run(self.named["openneuro_uts01-drift"])
        self.assertAlmostEqual(visit["drift_percent"], 1.2, delta=0.15)
        self.assertLess(abs(visit["change_percent"]["parenchyma"]), 0.15)

    def test_known_losses_are_read(self):
        for name, within in (("uih_1-1", 0.15), ("1013-hippocampus", 1.4), ("s04_n3_b30-thin", 0.25)):
            ((part, truth),) = self.named[name].truth.items()
            self.assertAlmostEqual(
                self.trials.run(self.named[name])["change_percent"][part], truth, delta=within, msg=name
            )

    def test_changed_lesions_are_found(self):
        chosen = [
            self.named[name] for name in ("patient01", "patient19", "patient09_study2-16-62", "patient09_study2-0-72")
        ]
        figures = score_lesions([(trial, self.trials.run(trial)) for trial in chosen], self.trials)
        self.assertGreater(figures["Dice of patient01"], 0.655)
        self.assertGreater(figures["Dice of patient19"], 0.675)
        self.assertGreater(figures["found, %"], 90)
        self.assertLessEqual(figures["false lesions in a FLAIR"], 1)

    def test_two_people_are_refused(self):
        for first, second in (("labelled/1000/t1", "labelled/1003/t1"), ("sim/s04_n3_b30/t1", "sim/s20_n7_b50/t2")):
            visits = [[DATA / f"{first}.nii.gz"], [DATA / f"{second}.nii.gz"]]
            with self.assertRaises(subprocess.CalledProcessError) as raised:
                self.trials.run(Trial("two people", "two", visits.copy))
            self.assertIn(b"cannot be of one person", raised.exception.stderr)
