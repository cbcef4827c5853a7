"""SimpleITK applies the written transforms as they are. tests/ants/trial does the same with ANTs."""

import os
import pathlib
import shutil
import unittest

import nibabel
import numpy
import SimpleITK
from segmenter import ROOT, SAMPLE, Segmenter

SPACE = "MNI152NLin2009cSym"


def motion(angles, shift):
    return nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(*angles), shift)


def write_awkward_sample(path, sform_code=1, qform_code=1, sform_change=None):
    """At 2 mm, tilted and moved, with its axes out of order and one reversed, so that no slip of sign cancels."""
    sample = nibabel.load(SAMPLE).slicer[::2, ::2, ::2].as_reoriented([[2, 1], [0, -1], [1, 1]])
    affine = motion((0.2, -0.1, 0.25), (30, -45, 20)) @ sample.affine
    image = nibabel.Nifti1Image(numpy.asarray(sample.dataobj), None)
    image.set_qform(affine, qform_code)
    image.header.set_sform(affine if sform_change is None else sform_change @ affine, sform_code)
    nibabel.save(nibabel.Nifti1Image(image.dataobj, None, image.header), path)


MOVED = motion((0.1, 0.15, -0.2), (4, 22, -15))
HEADERS = {
    "clean": {},
    "reoriented as SPM does it": {"sform_code": 2, "sform_change": MOVED},
    "the scanner's sform is stretched": {"sform_change": MOVED @ numpy.diag([1.06, 1.06, 1.06, 1])},
    "the scanner's sform is sheared": {"sform_change": MOVED + numpy.diag([0.05, 0.05, 0], 1)},
}


def resample(image, reference, transform):
    return SimpleITK.GetArrayFromImage(SimpleITK.Resample(image, reference, transform, SimpleITK.sitkLinear))


class Transforms(unittest.TestCase):
    def setUp(self):
        SimpleITK.ProcessObject.SetGlobalWarningDisplay(False)
        self.mixel = self.enterContext(Segmenter(pathlib.Path(os.environ["MIXEL"])))
        self.t1 = self.mixel.folder / "t1.nii"

    def read(self, name, kind=SimpleITK.sitkFloat32):
        return SimpleITK.ReadImage(self.mixel.folder / f"out_{name}.nii.gz", kind)

    def transform(self, way):
        return SimpleITK.DisplacementFieldTransform(self.read(f"{way}_mode-image_xfm", SimpleITK.sitkVectorFloat64))

    def check_both_ways(self):
        there, back = self.transform(f"from-T1w_to-{SPACE}"), self.transform(f"from-{SPACE}_to-T1w")
        for tissue in ("CSF", "GM", "WM"):
            native, standard = self.read(f"label-{tissue}_probseg"), self.read(f"space-{SPACE}_label-{tissue}_probseg")
            # The transforms must fit the user's own file, and not only mixel's maps.
            native.CopyInformation(SimpleITK.ReadImage(self.t1))
            error = resample(native, standard, there) - SimpleITK.GetArrayFromImage(standard)
            self.assertLess(abs(error).max(), 0.005, tissue)

        # Of WM. Interpolating twice blurs it.
        white = SimpleITK.GetArrayFromImage(native)
        self.assertGreater(numpy.corrcoef(resample(standard, native, back).ravel(), white.ravel())[0, 1], 0.97)
        places = [native.TransformIndexToPhysicalPoint(at[::-1].tolist()) for at in numpy.argwhere(white > 0.5)[::50]]
        misses = numpy.linalg.norm(
            numpy.subtract([there.TransformPoint(back.TransformPoint(p)) for p in places], places), axis=1
        )
        self.assertLess(numpy.quantile(misses, 0.99), 0.3)

        # The corners of the MNI's templates 2009a and 2009c, in LPS. ITK moves no point outside a field.
        for corner in ((98, 134, -78), (-98, -98, 116)):
            self.assertNotEqual(there.TransformPoint(corner), corner)

    def test_give_the_maps_in_standard_space_and_lead_back(self):
        for name, header in HEADERS.items():
            with self.subTest(name):
                write_awkward_sample(self.t1, **header)
                self.mixel.run([self.t1], "--save", "mni")
                self.check_both_ways()

    def test_are_named_for_the_space_of_the_users_atlas_and_go_with_the_next_result(self):
        atlas = shutil.copytree(ROOT / "volumes/atlas", self.mixel.folder / "atlas")
        (atlas / "about.tsv").write_text("name\tversion\tspace\nmine\t1\t../MNI152 Lin\n")
        write_awkward_sample(self.t1)
        self.mixel.run([self.t1], "--save", "mni", "--atlas", str(atlas))
        names = [path.name for path in self.mixel.folder.glob("*MNI*")]
        self.assertEqual(len(names), 8)
        self.assertEqual([name for name in names if "-MNI152Lin_" not in name], [])
        self.mixel.run([self.t1], "--atlas", "none", "--iterations", "1")
        self.assertEqual(list(self.mixel.folder.glob("*MNI*")), [])
