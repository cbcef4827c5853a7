"""Corrections as other programs save them, through the command and the package."""

import json
import os
import pathlib
import pickle

import mixel
import nibabel
import numpy
import SimpleITK
from phantom import InFolder, command, voxels

SAMPLE = pathlib.Path(__file__).resolve().parents[2] / "volumes/ch2bet.nii.gz"
BOX = numpy.s_[28:40, 50:60, 44:54]


class Corrections(InFolder):
    def setUp(self) -> None:
        super().setUp()
        del os.environ["MIXEL_DEVICE"]
        self.scan = nibabel.load(SAMPLE).slicer[::2, ::2, ::2]
        nibabel.save(self.scan, "a.nii")
        self.codes = numpy.zeros(self.scan.shape, "uint8")
        self.codes[30:33, 52:56, 48:50] = 77
        self.codes[34:38, 51:53, 45:48] = 17
        self.codes[29:31, 57:59, 51:53] = 255
        self.drawn = nibabel.Nifti1Image(self.codes, self.scan.affine)
        nibabel.save(self.drawn, "drawn.nii.gz")
        self.count = int(numpy.count_nonzero(self.codes))

    def test_every_way_to_give_them_has_the_same_result(self) -> None:
        done = command("segment", "a.nii", "--corrections", "drawn.nii.gz", "-o", "cli/a")
        self.assertEqual(done.returncode, 0, done.stderr)
        expected = voxels("cli/a_desc-aseg_dseg.nii.gz")
        self.assert_equal(expected[self.codes > 0], self.codes[self.codes > 0] % 255)
        stats = json.loads(pathlib.Path("cli/a_stats.json").read_text())
        self.assertEqual(stats["corrections"], {"file": "drawn.nii.gz", "voxels": self.count})

        turned = nibabel.Nifti1Image(self.codes.astype("float32"), self.scan.affine)
        turned = turned.as_reoriented([[2, -1], [0, -1], [1, 1]])
        nibabel.save(turned, "turned.nii")
        nibabel.save(self.drawn.slicer[BOX], "cropped.nii")
        small = SimpleITK.Cast(SimpleITK.ReadImage("cropped.nii"), SimpleITK.sitkInt16)
        SimpleITK.WriteImage(SimpleITK.DICOMOrient(small, "PSL"), "cropped.nrrd", useCompression=True)
        SimpleITK.WriteImage(SimpleITK.ReadImage("drawn.nii.gz"), "whole.nrrd")
        engine = mixel.Engine()
        given = {"array": self.codes.astype("int64"), "nibabel": turned}
        given |= {name: name for name in ("turned.nii", "cropped.nii", "cropped.nrrd", "whole.nrrd")}
        for name, corrections in given.items():
            with self.subTest(name):
                result = engine.segment("a.nii", corrections=corrections)
                self.assert_equal(result.structures, expected)
                self.assertEqual(result.stats["corrections"]["voxels"], self.count)
        pickle.loads(pickle.dumps(result)).save("py/a")
        saved = json.loads(pathlib.Path("py/a_stats.json").read_text())
        self.assertEqual(saved["corrections"], {"file": "whole.nrrd", "voxels": self.count})

    def test_an_open_analysis_refits_to_the_bit(self) -> None:
        engine = mixel.Engine()
        opened = engine.open("a.nii")
        plain = opened.refit()
        self.assertIsNone(plain.stats["corrections"])
        preview = opened.preview(self.codes)
        self.assertIsNone(preview.verdict)
        self.assert_equal(preview.structures[self.codes > 0], self.codes[self.codes > 0] % 255)
        with self.assertRaises(mixel.InputError) as refusal:
            opened.refit(self.codes + 199 * (self.codes == 17))
        self.assertEqual(refusal.exception.code, "unknown_correction")
        expected = engine.segment("a.nii", corrections="drawn.nii.gz")
        del engine
        for corrections in (self.codes, "drawn.nii.gz"):
            result = opened.refit(corrections)
            self.assert_equal(result.structures, expected.structures)
            self.assertEqual(result.volumes_ml, expected.volumes_ml)
        pickle.loads(pickle.dumps(result)).save("py/a")
        self.assert_equal(voxels("py/a_desc-aseg_dseg.nii.gz"), expected.structures)
        self.assert_equal(opened.refit().structures, plain.structures)
        self.assertRaisesRegex(TypeError, "cannot be pickled", pickle.dumps, opened)

    def test_bad_corrections_are_refused_with_a_remedy(self) -> None:
        nibabel.save(nibabel.Nifti1Image(self.codes, self.scan.affine @ numpy.diag([1.1, 1, 1, 1])), "other.nii")
        nibabel.save(nibabel.Nifti1Image(numpy.where(self.codes == 17, 201, self.codes), self.scan.affine), "odd.nii")
        for words, remedy in (
            (["other.nii"], "drawn on this scan"),
            (["odd.nii"], "aseg_dseg.tsv"),
            (["drawn.nii.gz", "--atlas", "none"], "Leave out --atlas none"),
            (["absent.nii"], "absent.nii"),
        ):
            with self.subTest(words[0]):
                done = command("segment", "a.nii", "-o", "out/a", "--corrections", *words)
                self.assertEqual(done.returncode, 2, done.stderr)
                self.assertIn(remedy, done.stderr)
                self.assertEqual(list(self.folder.glob("out/*")), [])
        with self.assertRaises(mixel.InputError) as refusal:
            mixel.change(["a.nii", "a.nii"], corrections=self.codes)
        self.assertEqual(refusal.exception.code, "not_for_visits")
