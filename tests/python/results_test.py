"""What a result holds, saves and shows."""

import base64
import io
import json
import os
import pathlib
import pickle
import re
import unittest

import mixel
import nibabel
import numpy
from mixel import _notebook
from phantom import AFFINE, MASK, T2, TRUTH, InFolder, command, scan, segment, voxels
from PIL import Image

SAMPLE = pathlib.Path(__file__).parents[2] / "volumes/ch2bet.nii.gz"


def steady_part(stats):
    return {key: value for key, value in stats.items() if key != "timing_ms"}


class Results(InFolder):
    def assert_saves_alike(self, result, expected):
        for path, other in zip(result.save("copy/sub"), expected.save("original/sub"), strict=True):
            if path.suffix == ".json":
                self.assertEqual(*(steady_part(json.loads(each.read_text())) for each in (path, other)))
            elif path.suffix == ".html":
                self.assertEqual(*(re.findall('base64,(.*?)"', each.read_text()) for each in (path, other)))
            else:
                self.assertEqual(path.read_bytes(), other.read_bytes(), path)

    def test_a_pickled_result_is_whole_in_another_folder(self):
        nibabel.save(nibabel.Nifti1Image(MASK.astype("u1"), AFFINE), "mask.nii")
        result = segment(["t1.nii.gz", scan(T2)], mask="mask.nii", save="bias,posteriors", label_order="bids")
        pickled = pickle.dumps(result)
        os.mkdir("elsewhere")
        os.chdir("elsewhere")
        copy = pickle.loads(pickle.dumps(pickle.loads(pickled)))
        self.assertEqual(copy.stats, result.stats)
        self.assert_equal(copy.labels, result.labels)
        self.assert_equal(copy.bias, result.bias)
        self.assertEqual(copy._repr_html_(), result._repr_html_())
        self.assert_saves_alike(copy, result)

    def test_a_pickled_result_needs_its_inputs_only_to_be_saved(self):
        result = segment("t1.nii.gz")
        copy = pickle.loads(pickle.dumps(result))
        nibabel.save(nibabel.Nifti1Image(scan(T2), AFFINE), "t1.nii.gz")
        with self.assertRaisesRegex(mixel.InputError, "have changed"):
            copy.save("out")
        os.remove("t1.nii.gz")
        with self.assertRaisesRegex(mixel.InputError, "needs its input files.*t1.nii.gz"):
            copy.save("out")
        self.assertEqual(os.listdir(), [])
        self.assert_equal(copy.fractions["GM"], result.fractions["GM"])

    def test_a_pickled_result_spares_the_file_of_a_nibabel_image(self):
        nibabel.save(nibabel.Nifti1Image(MASK.astype("u1"), AFFINE), "out_desc-brain_mask.nii.gz")
        result = segment("t1.nii.gz", mask=nibabel.load("out_desc-brain_mask.nii.gz"))
        pickle.loads(pickle.dumps(result)).save("out", force=True)
        self.assert_equal(voxels("out_desc-brain_mask.nii.gz"), MASK)

    def test_errors_and_warnings_pickle(self):
        kinds = (mixel.Error, mixel.InputError, mixel.DeviceError, mixel.OutputError, mixel.MixelWarning)
        for kind in kinds:
            copy = pickle.loads(pickle.dumps(kind("The cause.", "its_code")))
            self.assertEqual((type(copy), str(copy), copy.code), (kind, "The cause.", "its_code"))
        result = segment("t1.nii.gz")
        self.assert_equal(pickle.loads(pickle.dumps(mixel.QualityError("Poor.", result))).result.labels, result.labels)

    def test_saves_the_commands_files(self):
        self.run_command("t1.nii.gz", "--save", "corrected,posteriors,mask", "--label-order", "bids", "-o", "a/sub")
        result = segment("t1.nii.gz", save=["corrected", "posteriors"], label_order="bids")
        written = result.save("b/sub", save="mask")
        self.assertEqual(sorted(path.name for path in written), sorted(os.listdir("a")))
        for path in written:
            if path.suffix in (".gz", ".tsv"):
                self.assertEqual(path.read_bytes(), pathlib.Path("a", path.name).read_bytes(), path)
        stats = json.loads(pathlib.Path("a/sub_stats.json").read_text())
        stats["options"]["save"].remove("mask")
        self.assertEqual(steady_part(result.stats), steady_part(stats))
        self.assertEqual(result.volumes_ml, stats["volumes_ml"])
        self.assert_equal(result.labels, voxels("a/sub_dseg.nii.gz"))
        self.assert_equal(result.corrected[0], voxels("a/sub_desc-preproc_T1w.nii.gz"))
        self.assert_equal(result.posteriors["WM"], voxels("a/sub_desc-posteriorWM_probseg.nii.gz"))
        self.assert_equal(result.to_nibabel().affine, result.affine)
        self.assertIsNone(result.structures)

    def test_saving_again_leaves_no_earlier_file_but_the_inputs(self):
        segment("t1.nii.gz", save="corrected,mask,bias").save("out/s")
        result = segment(nibabel.load("out/s_desc-preproc_T1w.nii.gz"), mask="out/s_desc-brain_mask.nii.gz")
        os.chdir("out")
        written = {path.name for path in result.save("s", force=True)}
        self.assertEqual(set(os.listdir()) - written, {"s_desc-preproc_T1w.nii.gz", "s_desc-brain_mask.nii.gz"})

    def test_structures_and_lesions_are_the_commands(self):
        del os.environ["MIXEL_DEVICE"]
        image = nibabel.load(SAMPLE).slicer[::2, ::2, ::2]
        nibabel.save(image, "sample.nii")
        outcome = command("segment", "sample.nii", "--save", "parcels,filled", "-o", "out")
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        result = mixel.segment(image, save="parcels,filled,mni")
        self.assert_saves_alike(pickle.loads(pickle.dumps(result)), result)
        files = {
            "dseg": result.labels,
            "desc-aseg_dseg": result.structures,
            "desc-aparcaseg_dseg": result.parcels,
            "label-L_mask": result.lesions,
            "label-L_probseg": result.lesion_probability,
            "desc-filled_T1w": result.filled,
        }
        for name, array in files.items():
            self.assert_equal(array, voxels(f"out_{name}.nii.gz"))
        self.assertEqual(result.structure_names[17], "Left-Hippocampus")
        self.assertEqual(result.structures_ml, json.loads(pathlib.Path("out_stats.json").read_text())["structures_ml"])
        self.assertLess(
            nibabel.affines.apply_affine(result.affine, numpy.argwhere(result.structures == 17))[:, 0].max(), 0
        )

    def test_thickness_is_the_commands_and_survives_a_pickle(self):
        del os.environ["MIXEL_DEVICE"]
        outcome = command("segment", str(SAMPLE), "--save", "thickness", "-o", "out")
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        result = pickle.loads(pickle.dumps(mixel.segment(SAMPLE, save="thickness,mni")))
        statistics = json.loads(pathlib.Path("out_stats.json").read_text())
        self.assert_equal(result.thickness, voxels("out_thickness.nii.gz"))
        self.assert_equal(result.parcels, voxels("out_desc-aparcaseg_dseg.nii.gz"))
        for name in ("thickness_mm", "lobes_ml", "parcels_ml"):
            self.assertEqual(getattr(result, name), statistics[name])
        self.assertLess({"mean", "left", "right", "Left-Frontal", "ctx-rh-insula"}, set(result.thickness_mm))
        result.save("copy")
        self.assertEqual(json.loads(pathlib.Path("copy_stats.json").read_text())["thickness_mm"], result.thickness_mm)
        self.assertGreater(voxels("copy_space-MNI152NLin2009cSym_thickness.nii.gz").max(), 2)

    def test_thick_slices_have_parcels_but_no_thickness(self):
        del os.environ["MIXEL_DEVICE"]
        image = nibabel.load(SAMPLE).slicer[::2, ::2, ::4]
        with self.assertWarnsRegex(mixel.MixelWarning, "(?i)thickness"):
            result = mixel.segment(image, save="thickness")
        self.assertEqual((result.thickness, result.thickness_mm), (None, None))
        self.assertGreater(result.lobes_ml["Left-Frontal"], 50)
        plain = mixel.segment(image, save="parcels")
        self.assertEqual(result.stats["quality"], plain.stats["quality"])
        self.assertRaisesRegex(mixel.InputError, "lacks a map", plain.save, "out", save="thickness")

    def test_changing_an_array_does_not_change_what_is_saved(self):
        result = segment(scan(), AFFINE)
        before = result.labels.copy()
        result.labels[:] = 0
        result.save("out", no_report=True)
        self.assert_equal(voxels("out_dseg.nii.gz"), before)
        numpy.testing.assert_allclose(nibabel.load("out_dseg.nii.gz").affine, AFFINE, atol=1e-4)

    def test_saving_loses_nothing(self):
        result = segment("t1.nii.gz", save="corrected")
        result.save("out/sub")
        with self.assertRaisesRegex(mixel.InputError, "force=True") as caught:
            result.save("out/sub")
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).code, "output_exists")
        result.save("out/sub", force=True)
        with self.assertRaisesRegex(mixel.InputError, "when you segment"):
            result.save("other/sub", save="posteriors")
        self.assertFalse(os.path.exists("other"))
        with self.assertRaises(mixel.OutputError):
            result.save("t1.nii.gz/sub")
        again = segment("out/sub_desc-preproc_T1w.nii.gz", save="corrected")
        os.chdir("out")
        with self.assertRaisesRegex(mixel.InputError, "both an input and an output"):
            again.save("sub", force=True)

    def test_doubts_are_warnings_at_the_callers_line(self):
        for run in (mixel.segment, mixel.Engine().segment):
            with self.assertWarns(mixel.MixelWarning) as caught:
                result = run("t1.nii.gz", atlas="none", iterations=1, tolerance=1e-9)
            self.assertEqual(caught.filename, __file__)
            self.assertLessEqual(set(result.stats["warnings"]), {str(each.message) for each in caught.warnings})

    def test_a_notebook_shows_the_picture_and_the_volumes(self):
        result = segment("t1.nii.gz")
        result.stats["structures_ml"] = {"<b>": 1.0}
        page = result._repr_html_()
        self.assertIn(f"GM</td><td>{result.volumes_ml['GM']:.1f}", page)
        self.assertIn("&lt;b&gt;", page)
        picture = Image.open(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', page)[1])))
        red, green, blue = picture.getpixel((picture.height // 2, picture.height // 2))
        self.assertGreater(min(red, green), blue + 40, "the middle is white matter, which is yellow")


class Pictures(unittest.TestCase):
    def test_the_subjects_left_is_on_the_left_however_it_is_stored(self):
        right_half = MASK & (nibabel.affines.apply_affine(AFFINE, numpy.indices(MASK.shape).T).T[0] > 0)
        labels = numpy.where(right_half, 2, TRUTH.clip(0, 1)).astype("uint8")
        picture = _notebook.three_planes(scan().astype("f4"), labels, AFFINE)
        side = picture.height
        (red, _, blue), (other_red, _, other_blue) = (picture.getpixel((x * side // 10, side // 2)) for x in (3, 7))
        self.assertTrue(blue > red and other_red > other_blue)
        flipped = nibabel.Nifti1Image(labels, AFFINE).slicer[::-1, :, ::-1]
        same = _notebook.three_planes(
            scan()[::-1, :, ::-1].astype("f4"), numpy.asarray(flipped.dataobj), flipped.affine
        )
        self.assertEqual(same.tobytes(), picture.tobytes())
