"""A folder as a pipeline has it: a stripped brain, and a link named fast on the PATH."""

import os
import pathlib
import shlex
import subprocess
import tempfile
import unittest
from unittest import mock

import nibabel
import numpy

SHAPE = (34, 40, 32)
VOXEL_MM = 4
AFFINE = nibabel.affines.from_matvec(VOXEL_MM * numpy.eye(3), (-60, -70, -50))
# Of CSF, GM and WM.
T1, T2, PD = (35, 85, 125), (200, 110, 70), (150, 120, 90)

X, Y, Z = numpy.meshgrid(*(numpy.linspace(-1.1, 1.1, n) for n in SHAPE), indexing="ij")
RADIUS = numpy.sqrt(X**2 + Y**2 + Z**2)
MASK = RADIUS < 1
FIELD = 1 + 0.12 * X - 0.08 * Y


def true_fractions():
    """Folded white matter under cortex and CSF. No flip maps it onto itself."""
    folds = numpy.sin(7 * X + 1) * numpy.sin(6 * Y + 0.4) + 0.7 * numpy.sin(8 * Z)
    tissue = numpy.clip(0.5 + (0.91 + 0.04 * folds - RADIUS) / 0.06, 0, 1)
    white = numpy.clip(0.5 + (0.68 + 0.1 * folds - RADIUS) / 0.06, 0, tissue)
    return numpy.stack([1 - tissue, tissue - white, white]) * MASK


FRACTIONS = true_fractions()
TRUTH = (1 + FRACTIONS.argmax(0)) * MASK


def scan(means, field=FIELD, noise=3):
    signal = numpy.tensordot(means, FRACTIONS, 1) * field
    signal += numpy.random.default_rng(sum(means)).normal(0, noise, SHAPE)
    return numpy.maximum(signal, 1) * MASK


def save(name, voxels, affine=AFFINE):
    pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
    nibabel.save(nibabel.Nifti1Image(voxels.astype("float32"), affine), name)


def load(name):
    return nibabel.load(str(name).removesuffix(".nii.gz") + ".nii.gz").get_fdata()


def load_each(stem, count=3):
    return numpy.stack([load(f"{stem}_{k}") for k in range(count)])


def agreement(labels, truth=TRUTH):
    return (labels == truth)[MASK].mean()


class Pipeline(unittest.TestCase):
    def setUp(self):
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "bin").mkdir()
        (folder / "bin/fast").symlink_to(os.environ["MIXEL_FAST"])
        self.enterContext(mock.patch.dict(os.environ))
        os.environ["PATH"] = f"{folder / 'bin'}:{os.environ['PATH']}"
        os.environ["MIXEL_DEVICE"] = "reference"
        os.environ.pop("FSLOUTPUTTYPE", None)
        os.environ.pop("FSLDIR", None)
        (folder / "work").mkdir()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder / "work")
        save("brain.nii.gz", scan(T1))

    def fast(self, words, status=0, says=None):
        """Unless it `says` something, the run must keep standard error empty."""
        done = subprocess.run(["fast", *shlex.split(words)], capture_output=True, text=True)
        self.assertEqual(done.returncode, status, f"{words}: {done.stderr}")
        if says is None:
            self.assertEqual(done.stderr, "", words)
        else:
            self.assertIn(says, done.stderr, words)
        return done.stdout

    def assert_files(self, base, names):
        found = [str(path) for path in pathlib.Path().glob(f"{base}_*")]
        self.assertCountEqual(found, [f"{base}_{n}.nii.gz" for n in names.split()])

    def assert_true_fractions(self, base, truth=FRACTIONS):
        fractions = load_each(f"{base}_pve", len(truth))
        numpy.testing.assert_allclose(fractions.sum(0), MASK, atol=1e-4)
        self.assertGreaterEqual(fractions.min(), 0)
        self.assertLess(numpy.sqrt(((fractions - truth)[:, MASK] ** 2).mean()), 0.07)

    def assert_true_field(self, bias, field=FIELD):
        numpy.testing.assert_array_equal(bias[~MASK], 1)
        # No field at all would leave twice this, and an inverted one four times.
        self.assertLess((bias / field)[MASK].std(), field[MASK].std() / 2)
        self.assertAlmostEqual(bias[MASK].mean(), 1, delta=0.02)
