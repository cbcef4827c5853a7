"""A small stripped brain, in a folder of each test's own."""

import contextlib
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest
import warnings
from unittest import mock

import mixel
import nibabel
import numpy

# No side is even, so a DICOM frame of bits does not end on a byte.
SHAPE = (27, 31, 25)
# Tilted, with the axes out of order.
AFFINE = nibabel.affines.from_matvec(
    nibabel.eulerangles.euler2mat(0.1, 0.05, -0.15) @ numpy.array([[0, 0, 5], [-4, 0, 0], [0, -4.5, 0]]), (-60, 50, 70)
)
T1, T2 = (35, 85, 120), (125, 70, 40)

X, Y, Z = numpy.meshgrid(*(numpy.linspace(-1.1, 1.1, n) for n in SHAPE), indexing="ij")
RADIUS = numpy.sqrt(X**2 + Y**2 + Z**2)
FOLDED = RADIUS + 0.08 * numpy.sin(7 * X + 1) * numpy.sin(6 * Y + 0.4) + 0.05 * numpy.sin(8 * Z)
MASK = RADIUS < 1
TRUTH = ((1 + (FOLDED < 0.88) + (FOLDED < 0.66).astype(int)) * MASK).astype("uint8")


def scan(means=T1):
    """Whole numbers below 128, which every type holds."""
    signal = numpy.array((0, *means))[TRUTH] + numpy.random.default_rng(1).normal(0, 2, SHAPE)
    return (numpy.clip(signal, 1, 127) * MASK).astype("int16", order="F")


def voxels(name):
    return numpy.asanyarray(nibabel.load(name).dataobj)


def command(*words):
    return subprocess.run([sys.executable, "-m", "mixel", *words], capture_output=True, text=True, timeout=120)


def segment(images, affine=None, **options):
    """By intensities, as no atlas fits the phantom."""
    return mixel.segment(images, affine, **{"atlas": "none", **options})


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(contextlib.chdir(self.folder))
        self.enterContext(mock.patch.dict(os.environ, MIXEL_DEVICE="reference"))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore", mixel.MixelWarning)
        nibabel.save(nibabel.Nifti1Image(scan(), AFFINE), "t1.nii.gz")

    def assert_equal(self, actual, expected):
        numpy.testing.assert_array_equal(actual, expected)

    def run_command(self, *words):
        outcome = command("segment", "--atlas", "none", *words)
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
