"""Whatever form an image comes in, the result is the file's."""

import gzip
import pathlib
import sys

import mixel
import nibabel
import numpy
from mixel import _images
from phantom import AFFINE, MASK, T2, TRUTH, InFolder, scan, segment, voxels


def in_any_layout(array, random):
    """The same values, in a random order of axes in memory, with random steps and directions."""
    order = random.permutation(3)
    steps = random.choice([1, -1, 2, -3], 3)
    store = numpy.zeros([array.shape[axis] * abs(steps[axis]) for axis in order], array.dtype)
    view = store.transpose(numpy.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view[...] = array
    return view


class Images(InFolder):
    def test_a_path_gives_the_commands_labels_and_fractions(self):
        self.run_command("t1.nii.gz", "-o", "out")
        for path in ("t1.nii.gz", pathlib.Path("t1.nii.gz")):
            result = segment(path)
            self.assert_equal(result.labels, voxels("out_dseg.nii.gz"))
            self.assert_equal(result.fractions["GM"], voxels("out_label-GM_probseg.nii.gz"))
        self.assertGreater((result.labels == TRUTH)[MASK].mean(), 0.95)
        numpy.testing.assert_allclose(result.affine, AFFINE, atol=1e-4)

    def test_arrays_of_any_type_and_layout(self):
        expected = segment(scan(), AFFINE, iterations=2)
        self.assertGreater((expected.labels == TRUTH)[MASK].mean(), 0.95)
        random = numpy.random.default_rng(3)
        for dtype in ("u1", "i1", "u2", ">i2", "u4", "i4", "i8", ">u8", "f2", "f4", ">f4", "f8", "g"):
            with self.subTest(dtype):
                result = segment(in_any_layout(scan().astype(dtype), random), affine=AFFINE, iterations=2)
                self.assert_equal(result.fractions["WM"], expected.fractions["WM"])
        self.assert_equal(segment(scan()[..., None], AFFINE, iterations=2).labels, expected.labels)

    def test_an_array_in_fortran_order_is_not_copied_and_is_let_go(self):
        array = scan()
        array.flags.writeable = False
        self.assertTrue(numpy.shares_memory(_images.engine_array(array, "image"), array))
        references = sys.getrefcount(array)
        result = segment(array, AFFINE)
        self.assertGreater(sys.getrefcount(array), references)
        del result
        self.assertEqual(sys.getrefcount(array), references)

    def test_a_masked_array_leaves_its_masked_voxels_out(self):
        hidden = numpy.zeros_like(MASK)
        hidden[:10] = True
        self.assert_equal(segment(numpy.ma.array(scan(), mask=hidden), AFFINE).labels > 0, MASK & ~hidden)

    def test_nibabel_images_give_their_files_results(self):
        scaled = nibabel.Nifti1Image(scan() * 0.37 - 5.0 * (scan() == 1), AFFINE, dtype="int16")
        in_metres = nibabel.Nifti1Image(scan(), numpy.diag([1e-3, 1e-3, 1e-3, 1]) @ AFFINE)
        in_metres.header.set_xyzt_units("meter")
        stretched = nibabel.Nifti1Image(scan(), AFFINE)
        stretched.set_qform(AFFINE, "scanner")
        stretched.set_sform(numpy.diag([1.2, 1, 1, 1]) @ AFFINE, "mni")
        images = {"scaled.nii": scaled, "metres.nii": in_metres, "stretched.nii": stretched}
        images |= {"two.nii": nibabel.Nifti2Image(scan(), AFFINE), "free.mgz": nibabel.MGHImage(scan(), AFFINE)}
        for name, image in images.items():
            with self.subTest(name):
                nibabel.save(image, name)
                result, expected = segment(nibabel.load(name), iterations=3), segment(name, iterations=3)
                self.assert_equal(result.labels, expected.labels)
                self.assertAlmostEqual(result.volumes_ml["GM"], expected.volumes_ml["GM"], 3)
                numpy.testing.assert_allclose(result.affine, expected.affine, atol=1e-4)

    def test_an_affine_that_nibabel_invents_is_no_orientation(self):
        tall = numpy.diag([5, 4, 4.5, 1])
        nibabel.save(nibabel.AnalyzeImage(scan(), tall), "plain.img")
        with_origin = nibabel.Spm2AnalyzeImage(scan(), None, nibabel.Spm2AnalyzeHeader(endianness=">"), dtype="i2")
        with_origin.header["origin"][:3] = (9, 20, 11)
        nibabel.save(with_origin, "origin.img")
        nibabel.save(nibabel.Nifti1Image(scan(), None), "uncoded.nii")
        mgh = bytearray(nibabel.MGHImage(scan(), tall).to_bytes())
        mgh[28:30] = bytes(2)
        pathlib.Path("unplaced.mgz").write_bytes(gzip.compress(mgh))
        images = {name: nibabel.load(name) for name in ("plain.img", "origin.img", "uncoded.nii", "unplaced.mgz")}
        in_memory = [("uncoded.nii", nibabel.Nifti1Image(scan(), None)), ("origin.img", with_origin)]
        in_memory.append(("plain.img", nibabel.AnalyzeImage(scan(), images["plain.img"].affine)))
        for name, image in [*images.items(), *in_memory]:
            with self.subTest(name):
                result, expected = segment(image, iterations=3), segment(name, iterations=3)
                self.assertIn("no orientation", result.stats["warnings"][0])
                self.assertEqual(result.stats["warnings"], expected.stats["warnings"])
                self.assertEqual(result.volumes_ml, expected.volumes_ml)
                self.assert_equal(result.affine, expected.affine)

    def test_an_analyze_image_keeps_an_affine_that_was_given_to_it(self):
        numpy.testing.assert_allclose(segment(nibabel.Spm2AnalyzeImage(scan(), AFFINE)).affine, AFFINE, atol=1e-4)

    def test_a_changed_affine_counts_and_not_the_header(self):
        image = nibabel.load("t1.nii.gz")
        image.affine[0, 3] += 10
        numpy.testing.assert_allclose(segment(image).affine, image.affine, atol=1e-4)

    def test_channels_masks_and_priors_in_any_mix(self):
        mask = MASK.copy()
        mask[:6] = False
        priors = [(TRUTH == label) + 0.5 for label in (1, 2, 3)]
        for name, array in {"t2": scan(T2), "mask": mask, **dict(enumerate(priors))}.items():
            nibabel.save(nibabel.Nifti1Image(array.astype("f4"), AFFINE), f"{name}.nii")
        given = ("--mask", "mask.nii", "--priors", "0.nii", "--priors", "1.nii", "--priors", "2.nii")
        self.run_command("t1.nii.gz", "t2.nii", *given, "-o", "out")
        reoriented = nibabel.as_closest_canonical(nibabel.load("t2.nii"))
        result = segment(["t1.nii.gz", reoriented], mask=mask, priors=[priors[0], "1.nii", nibabel.load("2.nii")])
        self.assert_equal(result.fractions["GM"], voxels("out_label-GM_probseg.nii.gz"))
        self.assert_equal(result.labels > 0, mask)

    def test_bad_images_are_refused_with_the_cause(self):
        cases = {
            "needs affine": lambda: segment(scan()),
            "has its own": lambda: segment("t1.nii.gz", AFFINE),
            "4x4": lambda: segment(scan(), numpy.eye(3)),
            "span no volume": lambda: segment(scan(), numpy.diag([1, 0, 1, 1])),
            "complex": lambda: segment(scan() * 1j, AFFINE),
            "list of volumes": lambda: segment(numpy.stack([scan()] * 2, -1), AFFINE),
            "not on the grid": lambda: segment("t1.nii.gz", mask=MASK[1:]),
            "no image": lambda: segment([]),
            "absent.nii": lambda: segment("absent.nii"),
            "caf\ufffd": lambda: segment("caf\udce9.nii"),
            "null": lambda: segment("t1.nii.gz\0.txt"),
        }
        for cause, call in cases.items():
            with self.subTest(cause), self.assertRaisesRegex(mixel.InputError, cause):
                call()
        with self.assertRaisesRegex(TypeError, "must be a path"):
            segment(3)


class Options(InFolder):
    def test_keywords_are_the_commands_options(self):
        result = segment("t1.nii.gz", classes=4, no_bias=True, smoothing=numpy.float32(0.5), chunk_ms=None)
        used = result.stats["options"]
        self.assertEqual((used["classes"], used["bias"], used["smoothing"]), (4, False, 0.5))
        self.assertEqual(list(result.fractions), ["1", "2", "3", "4"])
        self.assertTrue(segment("t1.nii.gz", no_bias=False).stats["options"]["bias"])
        self.assertIn("prior_weight=W", mixel.segment.__doc__)

    def test_bad_options_are_refused_by_their_python_names(self):
        with self.assertRaisesRegex(TypeError, "Did you mean 'neighbours'"):
            segment("t1.nii.gz", neighbors=6)
        with self.assertRaisesRegex(mixel.InputError, "^label_order does not know 'spm'"):
            segment("t1.nii.gz", label_order="spm")
        with self.assertRaisesRegex(mixel.InputError, "classes"):
            segment("t1.nii.gz", classes=1)
        with self.assertRaisesRegex(TypeError, "True or False"):
            segment("t1.nii.gz", no_bias="no")
        with self.assertRaisesRegex(TypeError, "belongs to mixel.Engine"):
            mixel.Engine().segment("t1.nii.gz", device="cpu")
        with self.assertRaisesRegex(mixel.InputError, "need an atlas"):
            segment("t1.nii.gz", save="mni", on_progress=self.fail)
