"""mixel.change() gives what the command does."""

import datetime
import json
import os
import pathlib
import pickle

import mixel
import nibabel
import numpy
from phantom import InFolder, command, voxels

SAMPLE = pathlib.Path(__file__).resolve().parents[2] / "volumes/ch2bet.nii.gz"


class Change(InFolder):
    def setUp(self):
        super().setUp()
        del os.environ["MIXEL_DEVICE"]
        coarse = nibabel.load(SAMPLE).slicer[::2, ::2, ::2]
        self.later = nibabel.Nifti1Image(
            numpy.asarray(coarse.dataobj), coarse.affine @ numpy.diag([0.99, 0.99, 0.99, 1])
        )
        nibabel.save(coarse, "a.nii")
        nibabel.save(self.later, "b.nii")

    def test_gives_and_saves_what_the_command_does(self):
        done = command(
            "change", "--visit", "a.nii", "--visit", "b.nii", "--dates", "2020-01-01,2021-01-01", "-o", "cli/p"
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        expected = json.loads(pathlib.Path("cli/p_change.json").read_text())["visits"][1]
        progress = []
        change = mixel.change(
            ["a.nii", [self.later]], dates=["2020-01-01", datetime.date(2021, 1, 1)], on_progress=progress.append
        )
        self.assertEqual(progress[-1].done, 1)
        self.assertAlmostEqual(change.change_percent["parenchyma"], -2.97, delta=0.1)
        self.assertEqual({**change.stats["visits"][1], "prefix": "p_ses-2"}, expected)
        self.assertIsNone(change.lesion_changes[0])
        self.assert_equal(change.lesion_changes[1], voxels("cli/p_ses-2_desc-lesionchange_dseg.nii.gz"))
        self.assert_equal(change.visits[1].structures, voxels("cli/p_ses-2_desc-aseg_dseg.nii.gz"))
        self.assertEqual(sorted(path.name for path in change.save("python/p")), sorted(os.listdir("cli")))

        copy = pickle.loads(pickle.dumps(change))
        self.assertEqual(repr(copy), repr(change))
        self.assert_equal(copy.visits[0].labels, change.visits[0].labels)
        self.assertRaisesRegex(mixel.InputError, "pickled", copy.save, "copy/p")

    def test_the_same_file_twice_changes_nothing_in_the_cortex(self):
        change = mixel.change([SAMPLE, SAMPLE], save="thickness")
        self.assertEqual(list(change.thickness_change_percent), list(change.visits[0].thickness_mm))
        self.assertEqual(set(change.thickness_change_percent.values()), {0})
        self.assertGreater(min(change.thickness_uncertainty_percent.values()), 0)
        self.assertEqual([change.change_percent[name] for name in ("Left-Frontal", "ctx-rh-insula")], [0, 0])
        change.save("out/p")
        self.assertIn("The change of mean thickness", pathlib.Path("out/p_change.html").read_text(encoding="utf-8"))

    def test_bad_input_has_a_code(self):
        for visits, options, code in (
            ("a.nii", {}, "visit_count"),
            (["a.nii", "b.nii"], {"dates": ["2020-01-01"]}, "bad_date"),
            (["a.nii", "b.nii"], {"dates": ["2020-01-01", "May"]}, "bad_date"),
            (["a.nii", "b.nii"], {"mask": "a.nii"}, "not_for_visits"),
            (["a.nii", "b.nii"], {"atlas": "none"}, "change_needs_atlas"),
        ):
            with self.subTest(code), self.assertRaises(mixel.InputError) as raised:
                mixel.change(visits, **options)
            self.assertEqual(raised.exception.code, code)
