"""Each of FAST's options takes effect, warns or is refused."""

import os
import pathlib
import re

import nibabel
import numpy
from numpy.testing import assert_allclose, assert_array_equal

from pipeline import (
    AFFINE,
    FIELD,
    FRACTIONS,
    MASK,
    PD,
    T1,
    T2,
    VOXEL_MM,
    Pipeline,
    agreement,
    load,
    load_each,
    save,
    scan,
)


class Classes(Pipeline):
    def test_means_fall_for_t2_and_rise_for_pd(self):
        save("t2.nii", scan(T2))
        self.fast("-t 2 t2")
        self.assert_true_fractions("t2")
        save("pd.nii", scan(PD, noise=1))
        self.fast("--type=3 -p pd")
        self.assert_true_fractions("pd", FRACTIONS[::-1])
        reversed_truth = 1 + FRACTIONS[::-1].argmax(0)
        self.assertGreater(agreement(load("pd_seg"), reversed_truth), 0.97)
        likeliest = 1 + load_each("pd_prob").argmax(0)
        self.assertGreater(agreement(likeliest, reversed_truth), 0.97)

    def test_the_last_image_is_channel_1(self):
        save("t2.nii", scan(T2, 2 - FIELD))
        self.fast("-bB --channels=2 t2 brain")
        self.assert_true_fractions("brain")
        self.assert_true_field(load("brain_bias_1"))
        self.assert_true_field(load("brain_bias_2"), 2 - FIELD)
        restored = load("brain_restore_2") * load("brain_bias_2")
        assert_allclose(restored, scan(T2, 2 - FIELD), rtol=1e-5)
        self.fast("t2 brain", says="warning: 't2' is not used")

    def test_mixel_types_of_three_classes(self):
        self.fast("brain")
        types = load("brain_mixeltype")
        assert_array_equal(types[~MASK], 0)
        for k in range(3):
            self.assertGreater((types[FRACTIONS[k] == 1] == k).mean(), 0.9)
        for code, (a, b) in {3: (0, 1), 5: (1, 2)}.items():
            mixed = (FRACTIONS[a] > 0.35) & (FRACTIONS[b] > 0.35)
            self.assertGreater((types[mixed] == code).mean(), 0.9)

    def test_four_classes_rise_and_mix_with_their_neighbours(self):
        self.fast("-n 4 brain")
        labels, types = load("brain_seg"), load("brain_mixeltype")
        means = [load("brain")[labels == k].mean() for k in (1, 2, 3, 4)]
        self.assertEqual(means, sorted(means))
        fractions = load_each("brain_pve", 4)
        for j in range(3):
            pair = fractions[j : j + 2, types == 4 + j]
            self.assertGreater(pair.sum(0).mean(), 0.95)

    def test_the_mask_is_the_voxels_above_0(self):
        image = scan(T1)
        image[:3] = -50
        save("signed.nii", image)
        self.fast("-B signed", says="warning: much of the image is below 0")
        assert_array_equal(load("signed_seg") > 0, image > 0)
        assert_array_equal(load("signed_restore")[:3], -50)

    def test_a_z_scored_image_gets_a_warning_but_faint_ripples_do_not(self):
        image = scan(T1)
        save("z.nii", MASK * (image - image[MASK].mean()) / image[MASK].std())
        self.fast("z", says="warning: much of the image is below 0")
        save("ripples.nii", numpy.where(MASK, image, -0.5))
        self.fast("ripples")

    def test_an_unstripped_image_is_segmented_whole_with_a_warning(self):
        air = numpy.random.default_rng(1).rayleigh(3, MASK.shape)
        save("head.nii", numpy.pad(scan(T1), 6) + numpy.pad(air, 6, "reflect"))
        self.fast("--nopve head", says="warning: the image seems to be a whole head")
        self.assertTrue(load("head_seg").all())


class Fit(Pipeline):
    def rounds(self, options):
        summary = self.fast(f"-v --nopve {options} brain")
        return int(re.search(r"converged in (\d+)", summary)[1])

    def test_no_bias_field(self):
        for option in ("-N", "--nobias", "-I 0"):
            self.fast(f"{option} -bB brain")
            assert_array_equal(load("brain_bias"), 1)
            assert_array_equal(load("brain_restore"), load("brain"))

    def test_hyper_scales_the_mrf(self):
        def weight(option):
            summary = self.fast(f"-v --nopve {option} brain")
            return float(re.search(r"MRF weight of (\S+)", summary)[1])

        self.assertAlmostEqual(weight("-H 0.3") / weight(""), 3, delta=0.02)
        self.assertEqual(weight("-H 0.3 --Hyper=0"), 0)

    def test_more_rounds_converge_further(self):
        usual = self.rounds("")
        for option in ("-W 200", "-I 200", "-O 200"):
            self.assertGreater(self.rounds(option), usual)

    def test_what_cannot_be_honoured_warns(self):
        self.fast("-l 20 -f 0.020 -R 0.30 -H 0.10 -W 15 -I 4 -O 4 brain")
        for option in ("-l 10", "-f 0.05", "-R 0.1"):
            self.fast(f"{option} brain", says=f"warning: {option[:2]} has no effect")
        self.fast("-W 0 -O 0 brain", says="warning: -W, -I and -O ask for fewer")

    def test_start_means_in_any_order_and_any_editors_text(self):
        def start_from(text):
            pathlib.Path("means.txt").write_text(text, encoding="utf-8")
            return self.rounds("-b -s means.txt"), load("brain_bias")

        near, far = start_from("35 85 125"), start_from("70 110 150")
        self.assertLess(near[0], far[0])
        assert_array_equal(start_from("\ufeff150,\r\n70,\r\n110\r\n")[1], far[1])


class Priors(Pipeline):
    """The image is so noisy that priors in the right place improve the result."""

    def setUp(self):
        super().setUp()
        save("noisy.nii", scan(T1, noise=20))
        self.priors = 0.02 + FRACTIONS
        for name, prior in zip("cgw", self.priors):
            save(f"{name}.nii", prior)
        self.on_the_grid = self.fractions("-PA c g w")

    def fractions(self, options):
        self.fast(f"{options} noisy", says="")
        return load_each("noisy_pve")

    def assert_placed(self, options):
        assert_allclose(self.fractions(options), self.on_the_grid, atol=1e-3)

    def test_only_P_keeps_them_after_the_start(self):
        def error(fractions):
            return numpy.abs(fractions - FRACTIONS).sum()

        at_the_start = self.fractions("-A c g w")
        self.assertLess(error(self.on_the_grid), 0.95 * error(at_the_start))
        self.assertFalse(numpy.array_equal(at_the_start, self.fractions("")))

    def test_a_flirt_matrix_places_those_of_fsldir(self):
        # Like FSL's, these have a first axis that runs to the left, and finer voxels.
        # FLIRT counts the image's first axis from its far end, so only a shift remains.
        margin = numpy.array([8, 4, 6])
        for name, prior in zip(("csf", "gray", "white"), self.priors):
            fine = numpy.kron(prior[::-1], numpy.ones((2, 2, 2)))
            save(
                f"fsl/data/standard/tissuepriors/avg152T1_{name}.hdr",
                numpy.pad(fine, [(before, 1) for before in margin]),
                numpy.diag([-VOXEL_MM / 2, VOXEL_MM / 2, VOXEL_MM / 2, 1]),
            )
        shift = -(margin + 0.5) * VOXEL_MM / 2
        numpy.savetxt("a.mat", nibabel.affines.from_matvec(numpy.eye(3), shift))
        self.fast("-a a.mat noisy", 2, "FSLDIR is not set")
        os.environ["FSLDIR"] = "elsewhere"
        self.fast("-a a.mat noisy", 2, "avg152T1_csf', which is missing")
        os.environ["FSLDIR"] = "fsl"
        self.assert_placed("-P -a a.mat")

    def test_a_flirt_matrix_may_rotate(self):
        left_handed = numpy.diag([-VOXEL_MM, VOXEL_MM, VOXEL_MM, 1])
        save("noisy.nii", scan(T1, noise=20), left_handed)
        for name, prior in zip("cgw", self.priors):
            save(f"{name}.nii", prior.transpose(1, 2, 0), left_handed)
        numpy.savetxt("a.mat", numpy.eye(4)[[2, 0, 1, 3]])
        self.assert_placed("-P -a a.mat -A c g w")


class Files(Pipeline):
    def test_each_fsloutputtype(self):
        forms = {"": ".nii", "_GZ": ".nii.gz", "_PAIR": ".hdr", "_PAIR_GZ": ".hdr.gz"}
        for version, header_bytes in (("NIFTI", 348), ("NIFTI2", 540)):
            for form, suffix in forms.items():
                name = os.environ["FSLOUTPUTTYPE"] = version + form
                self.fast(f"--nopve -o {name}/x brain")
                labels = nibabel.load(f"{name}/x_seg{suffix}")
                self.assertEqual(labels.header["sizeof_hdr"], header_bytes)
                self.assertGreater(agreement(labels.get_fdata()), 0.97)
        os.environ["FSLOUTPUTTYPE"] = "ANALYZE"
        self.fast("brain", 2, "FSLOUTPUTTYPE is 'ANALYZE'")

    def test_a_nifti2_input_keeps_its_exact_geometry(self):
        affine = AFFINE.copy()
        affine[:3, 3] += 0.1
        nibabel.Nifti2Image(scan(T1), affine).to_filename("two.nii")
        os.environ["FSLOUTPUTTYPE"] = "NIFTI_GZ"
        self.fast("two")
        labels = nibabel.load("two_seg.nii.gz")
        self.assertIsInstance(labels, nibabel.Nifti2Image)
        assert_array_equal(labels.affine, affine)

    def test_names(self):
        save("sub 1.anat/T1.v2.hdr", scan(T1))
        self.fast("--nopve 'sub 1.anat/T1.v2'")
        self.assert_files("sub 1.anat/T1.v2", "seg mixeltype")
        self.fast("--nopve --out=first -o last.nii.gz brain.nii")
        self.assert_files("last", "seg mixeltype")

    def test_an_input_is_never_replaced(self):
        save("x_restore.nii.gz", scan(T1))
        self.fast("-B -o x x_restore", 2, "both an input and an output")
        save("x_pve_0.nii.gz", FRACTIONS[0])
        self.fast("-o x -A x_pve_0 brain brain brain", 2, "both an input and an output")

    def test_refusals_leave_no_file(self):
        save("twice.nii", scan(T1))
        save("twice.nii.gz", scan(T1))
        save("blank.nii", -scan(T1))
        numpy.savetxt("flat.mat", numpy.diag([1, 0, 1, 1]))
        pathlib.Path("words.txt").write_text("1 2 three")
        for words, cause in {
            "": "image is missing",
            "absent": "absent",
            "twice": "could be",
            "blank": "no voxel above 0",
            "-S 2 brain": "-S asks for 2",
            "-S 5 brain": "1 to 4",
            "-n 1 brain": "2 to 8",
            "-t 4 brain": "-t takes",
            "-I x brain": "whole number",
            "-H nan brain": "0 or more",
            "--unknown brain": "--unknown",
            "-P brain": "-P needs priors",
            "-A brain brain": "three images",
            "-n 2 -A brain brain brain brain": "need -n 3",
            "-a flat.mat brain": "no FLIRT matrix",
            "-s flat.mat brain": "it has 16 numbers",
            "-s words.txt brain": "word 3 is not a number",
            "-s /dev/zero brain": "larger than 1 MiB",
        }.items():
            self.fast(f"-o out/x {words}", 2, cause)
        self.assertFalse(list(pathlib.Path().glob("out/*")))

    def test_help(self):
        self.assertIn("--lowpass", self.fast("-h"))
        self.fast("", 2, "Usage: ")
