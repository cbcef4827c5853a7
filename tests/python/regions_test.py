"""mixel.regions() gives what the command does, for a fresh result and a saved one."""

import os
import pathlib

import mixel
import nibabel
import numpy
import pydicom
from dicom_test import save_series
from phantom import AFFINE, InFolder, command

SAMPLE = pathlib.Path(__file__).resolve().parents[2] / "volumes/ch2bet.nii.gz"


class Regions(InFolder):
    def setUp(self):
        super().setUp()
        del os.environ["MIXEL_DEVICE"]
        self.result = mixel.segment(nibabel.load(SAMPLE).slicer[::2, ::2, ::2], save="parcels")
        self.result.save("s")
        self.uptake = 1 + 3 * self.result.fractions["GM"] - self.result.fractions["CSF"]
        self.uptake[self.result.labels == 0] = 0.01
        self.shifted = self.result.affine + numpy.outer([6, -4, 3, 0], [0, 0, 0, 1])

    def test_gives_and_saves_what_the_command_does(self):
        nibabel.save(nibabel.Nifti1Image(self.uptake, self.shifted), "pet.nii")
        done = command("regions", "s", "pet.nii", "--relative-to", "Cerebellum-Cortex", "-o", "cli.tsv")
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = mixel.regions("s", "pet.nii", relative_to="Cerebellum-Cortex", output="python.tsv")
        for suffix in ("tsv", "html"):
            self.assertEqual(pathlib.Path(f"python.{suffix}").read_bytes(), pathlib.Path(f"cli.{suffix}").read_bytes())
        fresh = mixel.regions(self.result, self.uptake, self.shifted, relative_to=[8, 47])
        self.assertEqual([row["code"] for row in fresh], [row["code"] for row in rows])
        for one, other in zip(fresh, rows, strict=True):
            self.assertAlmostEqual(one["mean"] or 0, other["mean"] or 0, 3)
        with self.assertRaises(mixel.InputError) as raised:
            mixel.regions("s", "pet.nii", output="python.tsv")
        self.assertEqual(raised.exception.code, "output_exists")

    def test_what_a_map_does_not_show_is_none_and_warned_of(self):
        self.uptake[:, :, :40] = numpy.nan
        with self.assertWarnsRegex(mixel.MixelWarning, "covers"):
            rows = mixel.regions(self.result, self.uptake, self.result.affine, align="none")
        means = {row["name"]: row["mean"] for row in rows}
        self.assertIsNone(means["Left-Cerebellum-Cortex"])
        self.assertGreater(means["ctx-lh-superiorfrontal"], 3)

    def test_reads_a_pet_series_with_its_scale_and_leaves_out_its_folder(self):
        centre = nibabel.affines.apply_affine(AFFINE, (24.5, 24.5, 24.5))
        placed = nibabel.affines.from_matvec(numpy.eye(3), (0, -18, 10) - centre) @ AFFINE
        places = numpy.moveaxis(numpy.indices((50, 50, 50)), 0, -1)
        nearest = nibabel.affines.apply_affine(numpy.linalg.inv(self.result.affine) @ placed, places).round()
        nearest = nearest.astype(int).clip(0, numpy.array(self.uptake.shape) - 1)
        stored = (1000 * self.uptake[tuple(numpy.moveaxis(nearest, -1, 0))]).astype("i2")
        save_series("Jane Doe", stored, Modality="PT", SOPClassUID=pydicom.uid.PositronEmissionTomographyImageStorage)
        # A PET scanner scales each slice by itself.
        for factor, file in enumerate(pathlib.Path("Jane Doe").iterdir()):
            data = pydicom.dcmread(file)
            data.PixelData = (data.pixel_array * (1 + factor % 2)).tobytes()
            data.RescaleSlope, data.RescaleIntercept = 0.5 / (1 + factor % 2), 0
            data.save_as(file)
        rows = mixel.regions("s", "Jane Doe")
        self.assertRegex(rows[0]["image"], r"^DICOM series \d+$")
        wanted = mixel.regions("s", stored / 2, placed, align="none")
        self.assertAlmostEqual(rows[1]["mean"] / wanted[1]["mean"], 1, delta=0.01)
