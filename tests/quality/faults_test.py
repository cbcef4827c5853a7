"""Sound real scans must pass, and spoilt ones come out right or be flagged with their cause."""

import argparse
import os
import pathlib
import unittest

import nibabel
import numpy as np
import spoil
from segmenter import ROOT, Segmenter
from simulate import after_gadolinium, save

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
        labelled = [f"labelled/{case.name}/t1" for case in sorted(DATA.glob("labelled/*/"))]
        self.assertEqual(len(labelled), 10)
        for name in ("faults/clean_head", "heads/child_3y/t1", "heads/uih_1/t1", *labelled):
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

    def reasons(self, images, *options):
        self.mixel.run(images, *options)
        return [reason["code"] for reason in self.mixel.statistics()["quality"]["reasons"]]

    def test_sound_clinical_scans_are_blamed_for_their_protocol_alone(self):
        images = sorted(DATA.glob("clinical/*/*.nii.gz"))
        self.assertGreater(len(images), 8)
        for image in images:
            with self.subTest(image):
                reasons = self.reasons([image])
                self.assertEqual(reasons[0], "thick_slices")
                self.assertLessEqual(set(reasons), {"thick_slices", "no_t1", "brain_cut_off"})

    def test_many_lesions_are_no_fault_but_another_persons_mask_is(self):
        case = DATA / "lesions/ljubljana_patient19"
        pair, mask = [case / "t1.nii.gz", case / "flair.nii.gz"], str(case / "lesions.nii.gz")
        self.assertEqual(self.reasons(pair), [])
        self.assertEqual(self.reasons(pair[:1], "--lesions", mask), [])
        thick = DATA / "lesions/toshiba_105074"
        self.assertEqual(
            self.reasons([thick / "t1.nii.gz"], "--lesions", str(thick / "lesions.nii.gz")), ["thick_slices"]
        )
        self.assertIn("lesions_misplaced", self.reasons([DATA / "faults/clean_head.nii.gz"], "--lesions", mask))

    def test_a_sound_flair_has_no_ripples_without_the_atlas_either(self):
        for case in ("ljubljana_patient19", "ljubljana_patient26", "toshiba_105465"):
            reasons = self.reasons([DATA / f"lesions/{case}/flair.nii.gz"], "--atlas", "none", "--contrast", "flair")
            self.assertFalse({"motion", "motion_or_stripes"} & set(reasons), case)

    def test_a_contrast_agent_is_noted(self):
        case = DATA / "sim/s20_n7_b50"
        for image, has_agent in (
            (case / "t1.nii.gz", False),
            (after_gadolinium(case, self.mixel.folder / "gd.nii"), True),
        ):
            self.mixel.run([image])
            self.assertEqual(
                "contrast_agent" in [each["code"] for each in self.mixel.statistics()["notices"]], has_agent
            )

    def test_a_head_that_is_too_striped_for_the_atlas_fails(self):
        source = DATA / "heads/openneuro_uts01/t1.nii.gz"
        self.mixel.run([source])
        image, white = nibabel.load(source), self.mixel.statistics()["classes"][2]["mean"]
        phase = np.tensordot([0.4, 0.3, 0.5], np.indices(image.shape, np.float32), 1)
        striped = np.abs(image.get_fdata() + 0.4 * white * np.exp(1j * phase))
        self.mixel.run([save(striped, image.affine, self.mixel.folder / "striped.nii")])
        self.assertEqual(self.mixel.statistics()["quality"]["verdict"], "fail")

    def test_a_strong_fault_is_named_first(self):
        arguments = argparse.Namespace(mixel=self.mixel.program, shrink=1, seed=0)
        head = (DATA / "faults/clean_head.nii.gz",)
        pair = tuple(DATA / f"lesions/ljubljana_patient26/{name}.nii.gz" for name in ("t1", "flair"))
        trials = [
            (head, name)
            for name in ("blur", "motion", "damaged_slices", "dropout", "missing_part", "glioma", "infarct")
        ]
        trials += [(pair, f"{name}_in_second_image") for name in ("blur", "motion", "dropout", "cut_off")]
        ways = {way.name: way for way in spoil.WAYS}
        for images, name in trials:
            with self.subTest(name):
                outcome = spoil.outcome_of(arguments, spoil.Trial(images, ways[name], ways[name].strengths[-1]))
                self.assertTrue(outcome.has_true_cause, outcome)
