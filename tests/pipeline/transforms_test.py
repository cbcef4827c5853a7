"""SimpleITK applies the written transforms as they are."""

import os
import pathlib
import unittest

import nibabel
import numpy
import SimpleITK
from segmenter import SAMPLE, Segmenter

SPACE = "MNI152NLin2009cSym"


def write_awkward_sample(path):
    """At 2 mm, tilted and moved, with its axes out of order and one reversed, so that no slip of sign cancels."""
    sample = nibabel.load(SAMPLE).slicer[::2, ::2, ::2].as_reoriented([[2, 1], [0, -1], [1, 1]])
    moved = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(0.2, -0.1, 0.25), (30, -45, 20))
    nibabel.save(nibabel.Nifti1Image(numpy.asarray(sample.dataobj), moved @ sample.affine), path)


class Transforms(unittest.TestCase):
    def test_give_the_maps_in_standard_space_and_lead_back(self):
        with Segmenter(pathlib.Path(os.environ["MIXEL"])) as mixel:
            write_awkward_sample(mixel.folder / "t1.nii")
            mixel.run([mixel.folder / "t1.nii"], "--save", "mni")

            def read(name, kind=SimpleITK.sitkFloat32):
                return SimpleITK.ReadImage(mixel.folder / f"out_{name}.nii.gz", kind)

            there, back = (
                SimpleITK.DisplacementFieldTransform(read(f"{way}_mode-image_xfm", SimpleITK.sitkVectorFloat64))
                for way in (f"from-T1w_to-{SPACE}", f"from-{SPACE}_to-T1w")
            )
            for tissue in ("CSF", "GM", "WM"):
                native, standard = read(f"label-{tissue}_probseg"), read(f"space-{SPACE}_label-{tissue}_probseg")
                warped = SimpleITK.Resample(native, standard, there, SimpleITK.sitkLinear)
                self.assertLess(abs(SimpleITK.GetArrayFromImage(warped - standard)).max(), 0.005, tissue)

        # Of WM. Interpolating twice blurs it.
        returned = SimpleITK.GetArrayFromImage(SimpleITK.Resample(standard, native, back, SimpleITK.sitkLinear))
        white = SimpleITK.GetArrayFromImage(native)
        self.assertGreater(numpy.corrcoef(returned.ravel(), white.ravel())[0, 1], 0.97)
        places = [native.TransformIndexToPhysicalPoint(at[::-1].tolist()) for at in numpy.argwhere(white > 0.5)[::50]]
        misses = numpy.linalg.norm(
            numpy.subtract([there.TransformPoint(back.TransformPoint(p)) for p in places], places), axis=1
        )
        self.assertLess(numpy.quantile(misses, 0.99), 0.3)
