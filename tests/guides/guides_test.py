"""The commands of each guide work, and print what the guide shows."""

import csv
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import unittest

import nibabel
import numpy as np
from segmenter import ROOT, Segmenter
from simulate import save
from simulate_cohort import write_cohort

DATA = ROOT.parent / "shared/data"


@unittest.skipUnless(DATA.is_dir(), f"no test data at {DATA}")
class Guides(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def follow(self, guide):
        """Runs each `sh` and `python` block. Each line of a `text` block must be in what the one before it printed."""
        text = (ROOT / "docs" / guide).read_text()
        blocks = re.findall(r"^```(sh|python|text)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
        self.assertLessEqual({"sh", "text"}, {kind for kind, _ in blocks})
        path = f"{pathlib.Path(os.environ['MIXEL']).parent}:{os.environ['PATH']}"
        for kind, block in blocks:
            if kind != "text":
                done = subprocess.run(
                    ["bash", "-ec", block] if kind == "sh" else [sys.executable, "-c", block],
                    cwd=self.folder,
                    env=os.environ | {"PATH": path},
                    capture_output=True,
                    text=True,
                    check=False,
                )
                self.assertEqual(done.returncode, 0, block + done.stderr)
                continue
            for line in block.splitlines():
                # An ellipsis stands for any text.
                self.assertRegex(done.stdout + done.stderr, ".*".join(map(re.escape, line.split("..."))))

    def test_ageing_study(self):
        with Segmenter(pathlib.Path(os.environ["MIXEL"])) as mixel:
            write_cohort(mixel, DATA / "heads/philips_mprage/t1.nii.gz", 4, self.folder / "study")
        self.follow("ageing-study.md")
        for name in ("against_age.png", "thinning.png", "thickness_per_decade.nii.gz"):
            self.assertTrue((self.folder / name).is_file(), name)
        self.assertEqual(len((self.folder / "suvr.tsv").read_text().splitlines()), 1 + 4)

    def test_correcting(self):
        for name, case in (("p1", "ljubljana_patient07"), ("p2", "ljubljana_patient26"), ("p3", "toshiba_104252")):
            (self.folder / name).symlink_to(DATA / "lesions" / case)
        self.follow("correcting.md")

        def labels(name):
            return np.asarray(nibabel.load(self.folder / f"{name}_dseg.nii.gz").dataobj)

        corrected = labels("out/p1/t1_desc-corrections") > 0
        np.testing.assert_array_equal(labels("out/p1/t1_desc-aseg"), labels("again/p1_desc-aseg"))
        self.assertEqual(set(labels("out/p1/t1_desc-aseg")[corrected]), {41})
        # The guide says that the raters did not mark this lesion.
        self.assertFalse(nibabel.load(self.folder / "p1/lesions.nii.gz").get_fdata()[corrected].any())
        with (self.folder / "out/volumes.tsv").open() as table:
            counts = [row["corrected_voxels"] for row in csv.DictReader(table, delimiter="\t")]
        self.assertEqual(counts, [str(corrected.sum()), "n/a", "n/a"])

    def test_following_ms(self):
        for year, study in (("2023", 1), ("2024", 2)):
            (self.folder / year).symlink_to(DATA / f"clinical/patient01_study{study}")
        self.follow("following-ms.md")

    def test_first_result(self):
        (self.folder / "dicom").symlink_to(DATA / "dicom/philips_classic_mprage")
        image = nibabel.load(DATA / "heads/philips_mprage/t1.nii.gz")
        places = nibabel.affines.apply_affine(image.affine, np.moveaxis(np.indices(image.shape, np.float32), 0, -1))
        distance = np.linalg.norm(places - (-68, -20, 33), axis=-1)
        save(
            image.get_fdata() * (1 - 0.95 * np.exp(-((distance / 38) ** 4))),
            image.affine,
            self.folder / "spoilt.nii.gz",
        )
        self.follow("first-result.md")
