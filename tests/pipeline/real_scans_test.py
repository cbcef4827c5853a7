"""Accuracy on real scans must not drop. The floors lie a little under what tools/benchmarks/accuracy.py gives."""

import os
import pathlib
import subprocess
import unittest

import nibabel
import numpy as np
from real_scans import (
    change_under_atrophy,
    hippocampal_loss_read,
    miss_after_motion,
    parenchyma_of,
    rescan_difference,
    score_anatomy,
    score_head,
    score_lesions,
    volume_agreement,
)
from scipy import ndimage
from segmenter import ROOT, Segmenter, dice, load
from simulate import after_gadolinium, flair_of_old_age, loosely_stripped, proton_density, save

DATA = ROOT.parent / "shared/data"


@unittest.skipUnless(DATA.is_dir(), f"no test data at {DATA}")
class RealScans(unittest.TestCase):
    def setUp(self):
        self.mixel = self.enterContext(Segmenter(pathlib.Path(os.environ["MIXEL"])))

    def statistics_of(self, *images):
        self.mixel.run(list(images))
        return self.mixel.statistics()

    def assert_same_tissues(self, found, expected, tolerance):
        for tissue in ("GM", "WM"):
            self.assertAlmostEqual(found["volumes_ml"][tissue] / expected["volumes_ml"][tissue], 1, delta=tolerance)

    def test_structures_and_tissues(self):
        # Of the structures' mean Dice, GM's and WM's. The first two are one young person, and the last is 83.
        floors = {"1003": (0.835, 0.925, 0.92), "1023": (0.825, 0.925, 0.93), "1125": (0.853, 0.91, 0.919)}
        scores = {case: score_anatomy(self.mixel, DATA / "labelled" / case) for case in floors}
        for case, score in scores.items():
            with self.subTest(case):
                for found, floor in zip((score.mean_structure, score.gm, score.wm), floors[case]):
                    self.assertGreater(found, floor, score)
        self.assertLess(rescan_difference(scores["1003"], scores["1023"]), 0.017)
        self.assertLess(max(scores["1003"].lesions_ml, scores["1023"].lesions_ml), 1)
        # It has caps on the ventricles' horns, and spots.
        self.assertGreater(scores["1125"].lesions_ml, 0.8)
        for name, most in (("Caudate", 0.1), ("Temporal horn", 0.3), ("Fourth ventricle", 0.25)):
            self.assertLess(abs(volume_agreement(list(scores.values()), name)[0]), most, name)

    def test_a_smaller_hippocampus_is_read(self):
        losses = [hippocampal_loss_read(self.mixel, DATA / "labelled" / case, 17) for case in ("1000", "1002", "1006")]
        self.assertAlmostEqual(np.mean(losses), 0.1, delta=0.025, msg=losses)

    def test_intracranial_volume_follows_the_skull(self):
        cavity, parenchyma = change_under_atrophy(self.mixel, DATA / "heads/philips_mprage/t1.nii.gz")
        self.assertLess(abs(cavity), 0.015)
        self.assertLess(parenchyma, -0.06)

    def test_each_clinical_image_is_recognised_and_does_not_fail(self):
        images = [
            image
            for pattern in ("heads/*", "clinical/*", "lesions/toshiba*")
            for image in sorted(DATA.glob(f"{pattern}/*.nii.gz"))
            if image.name in ("t1.nii.gz", "t2.nii.gz", "flair.nii.gz")
        ]
        self.assertGreater(len(images), 20)
        cavities = {}
        for image in images:
            with self.subTest(image):
                statistics = self.statistics_of(image)
                self.assertEqual(statistics["contrasts"], [image.name.partition(".")[0]])
                self.assertNotEqual(statistics["quality"]["verdict"], "fail")
                reasons = {reason["code"] for reason in statistics["quality"]["reasons"]}
                self.assertFalse(reasons & {"mask_cuts_brain", "atlas_does_not_fit", "orientation_doubtful"})
                self.assertAlmostEqual(statistics["parenchyma_ml"] / statistics["icv_ml"], 0.83, delta=0.1)
                cavities.setdefault(image.parent.name.partition("_study")[0], []).append(statistics["icv_ml"])
        for person, found in cavities.items():
            self.assertLess(max(found) / min(found), 1.03, person)

    def test_a_head_is_the_same_signed_in_a_wide_view_and_padded(self):
        image = nibabel.load(DATA / "faults/clean_head.nii.gz")
        voxels, clean = image.get_fdata(), self.statistics_of(DATA / "faults/clean_head.nii.gz")
        for name, changed in (
            ("signed", voxels - np.percentile(voxels, 80)),
            ("wide", np.pad(voxels, 70)),
            ("padded", np.pad(voxels, ((1, 0),) * 3)),
        ):
            with self.subTest(name):
                statistics = self.statistics_of(save(changed, image.affine, self.mixel.folder / "changed.nii"))
                self.assertEqual(statistics["quality"]["verdict"], "pass")
                self.assert_same_tissues(statistics, clean, 0.01)
                self.assertAlmostEqual(statistics["lesions"]["volume_ml"], clean["lesions"]["volume_ml"], delta=0.1)

    def test_a_loosely_stripped_brain_with_its_neck_gives_the_heads_tissues(self):
        case = DATA / "heads/philips_mprage"
        loose = loosely_stripped(case / "t1.nii.gz", load(case / "mask.nii.gz") > 0, self.mixel.folder / "loose.nii")
        statistics = self.statistics_of(loose)
        self.assertLess(statistics["lesions"]["volume_ml"], 0.3)
        self.assert_same_tissues(statistics, self.statistics_of(case / "t1.nii.gz"), 0.02)

    def test_an_old_persons_flair_is_no_t1(self):
        case = DATA / "labelled/1125"
        statistics = self.statistics_of(flair_of_old_age(case, self.mixel.folder / "flair.nii"))
        self.assertEqual(statistics["contrasts"], ["flair"])
        self.assertNotEqual(statistics["quality"]["verdict"], "fail")
        ventricles = [
            np.isin(aseg, (4, 43)) for aseg in (self.mixel.output("desc-aseg_dseg"), load(case / "aseg.nii.gz"))
        ]
        self.assertGreater(dice(ventricles[0], ventricles[1][:, :, 2::5]), 0.9)

    def test_a_flair_finds_lesions_outside_the_cortex_and_leaves_the_structures(self):
        case = DATA / "lesions/ljubljana_patient26"
        alone = self.statistics_of(case / "t1.nii.gz")["structures_ml"]
        cortex = np.isin(self.mixel.output("desc-aseg_dseg"), (3, 42)) & (load(case / "lesions.nii.gz") < 0.5)
        both = self.statistics_of(case / "t1.nii.gz", case / "flair.nii.gz")["structures_ml"]
        for name in ("Cerebral-Cortex", "Thalamus", "Caudate", "Putamen", "Pallidum", "Cerebellum-White-Matter"):
            self.assertAlmostEqual(both[f"Left-{name}"] / alone[f"Left-{name}"], 1, delta=0.05, msg=name)
        self.assertLess((cortex & (self.mixel.output("label-L_mask") > 0)).sum(), 500)

    def test_most_of_a_falx_as_bright_as_grey_matter_is_no_cortex(self):
        # This head has wide spaces between its hemispheres. A sheet is painted midway, in its CSF.
        source = DATA / "heads/philips_mprage/t1.nii.gz"
        grey, image = self.statistics_of(source)["classes"][1]["mean"], nibabel.load(source)
        aseg = self.mixel.output("desc-aseg_dseg")
        left, right = (ndimage.distance_transform_edt(aseg != code) for code in (3, 42))
        height = np.tensordot(image.affine[2, :3], np.indices(aseg.shape, np.float32), 1)
        falx = (aseg == 24) & (abs(left - right) < 1.5) & (left > 2) & (left < 8) & (height > height[aseg == 4].max())
        self.assertGreater(falx.sum(), 1000)
        self.mixel.run([save(np.where(falx, grey, image.get_fdata()), image.affine, self.mixel.folder / "falx.nii")])
        self.assertLess(np.mean(self.mixel.output("dseg")[falx] == 2), 0.45)

    def test_lesions(self):
        floors = {
            ("ljubljana_patient07", "t1", "flair"): 0.54,
            ("ljubljana_patient19", "t1", "flair"): 0.84,
            ("ljubljana_patient26", "t1", "flair"): 0.73,
            ("toshiba_104252", "t1", "flair"): 0.6,
            ("toshiba_105074", "t1", "flair"): 0.66,
            ("toshiba_105465", "t1", "flair"): 0.71,
            ("ljubljana_patient19", "t1"): 0.65,
            ("ljubljana_patient26", "flair"): 0.74,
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
