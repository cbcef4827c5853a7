"""For the trial beside it: the manual's commands bring a PET into MNI space, and labels back."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import nibabel.processing
import numpy

ROOT = Path(__file__).resolve().parents[2]
SECTION = (ROOT / "docs/outputs.md").read_text().split("\n## MNI space\n")[1].split("\n## ")[0]
SEGMENT, TO_MNI, FROM_MNI = re.findall(r"(?:^    .*\n)+", SECTION, re.MULTILINE)
(AFTER_SPM,) = re.findall(r"```python\n(.*?)```", SECTION, re.DOTALL)
TISSUES = ("CSF", "GM", "WM")


def motion(angles, shift):
    return nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(*angles), shift)


def shell(command):
    subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL)


def save(name, voxels, qform, sform, sform_code):
    header = nibabel.Nifti1Header()
    header.set_data_shape(voxels.shape)
    header.set_qform(qform, 1)
    header.set_sform(sform, sform_code)
    nibabel.Nifti1Image(voxels, None, header).to_filename(name)


def voxels_of(name):
    return nibabel.load(name).get_fdata(dtype=numpy.float32)


class Recipes(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        if template := os.environ.get("TEMPLATE"):
            shutil.copy(template, "template.nii.gz")
        else:
            affine = motion((0, 0, 0), (-96, -132, -78))
            save("template.nii.gz", numpy.zeros((193, 229, 193)), affine, affine, 1)

    def segment(self, sform_change, sform_code):
        """The scan's axes are out of order, and it lies so far off that its brain reaches the template's edge."""
        sample = nibabel.load(ROOT / "volumes/ch2bet.nii.gz").slicer[::2, ::2, ::2]
        sample = sample.as_reoriented([[2, 1], [0, -1], [1, 1]])
        qform = motion((0.2, -0.1, 0.25), (30, 45, 30)) @ sample.affine
        save("t1.nii.gz", sample.get_fdata(), qform, sform_change @ qform, sform_code)
        shell(SEGMENT)
        # nibabel brings mixel's own maps onto the template's grid, so that ITK has no part in what is expected.
        template = nibabel.load("template.nii.gz")
        maps = (nibabel.load(f"sub-01_space-MNI152NLin2009cSym_label-{name}_probseg.nii.gz") for name in TISSUES)
        self.expected = [nibabel.processing.resample_from_to(each, template, order=1).get_fdata() for each in maps]

    def check_pet(self, manner):
        shell(TO_MNI)
        found, expected = voxels_of("pet_mni.nii.gz"), self.expected[1]
        likeness = numpy.corrcoef(found.ravel(), expected.ravel())[0, 1]
        ghost_ml = found[sum(self.expected) == 0].sum() / 1000
        print(f"\n  PET {manner}: correlation {likeness:.3f}, {ghost_ml:.2f} ml outside the brain", end="")
        self.assertGreater(likeness, 0.98, manner)
        self.assertLess(ghost_ml, 1, manner)

    def check_pets(self):
        """The map of GM stands in for the PET."""
        t1, grey = nibabel.load("t1.nii.gz"), voxels_of("sub-01_label-GM_probseg.nii.gz")
        nibabel.Nifti1Image(grey, None, t1.header).to_filename("pet.nii.gz")
        self.check_pet("with the T1's header")
        shell("ResampleImage 3 pet.nii.gz pet.nii.gz 1.2x1.3x1.4")
        self.check_pet("on a grid of ANTs")

        save("pet_spm.nii.gz", grey, t1.affine, t1.affine, 2)
        subprocess.run([sys.executable, "-c", AFTER_SPM], check=True)
        self.check_pet("resliced as by SPM")
        pet = nibabel.as_closest_canonical(nibabel.Nifti1Image(grey, t1.affine))
        save("pet_spm.nii.gz", pet.get_fdata(), motion((0.3, 0, 0.1), (-20, 5, 40)) @ pet.affine, pet.affine, 2)
        subprocess.run([sys.executable, "-c", AFTER_SPM], check=True)
        self.check_pet("with only its sform moved, as by SPM")

    def check_labels(self):
        labels = (1 + numpy.argmax(self.expected, axis=0)) * (sum(self.expected) > 0.5)
        affine = nibabel.load("template.nii.gz").affine
        save("regions.nii.gz", labels, affine, affine, 4)
        shell(FROM_MNI)
        found, own = voxels_of("regions_t1.nii.gz"), voxels_of("sub-01_dseg.nii.gz")
        agreement = (found == own)[(found > 0) | (own > 0)].mean()
        print(f"\n  Labels: {agreement:.1%} of the brain's voxels come back", flush=True)
        # Three interpolations cost about 6% of the voxels, at the edges of the tissues.
        self.assertGreater(agreement, 0.9)

    def test_a_clean_header(self):
        self.segment(numpy.eye(4), 1)
        self.check_pets()
        self.check_labels()

    def test_a_header_that_spm_has_reoriented(self):
        self.segment(motion((0.17, 0.1, -0.2), (2, 22, -19)), 2)
        self.check_pets()
        self.check_labels()

    def test_a_scanners_sform_that_is_unlike_the_qform(self):
        self.segment(motion((0.17, 0.1, -0.2), (2, 22, -19)), 1)
        self.check_pets()
        self.check_labels()


if __name__ == "__main__":
    unittest.main()
