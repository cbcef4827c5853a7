"""The commands of each guide work, and print what the guide shows."""

import os
import pathlib
import re
import subprocess
import tempfile
import unittest

import nibabel
import numpy as np
from segmenter import ROOT
from simulate import save

DATA = ROOT.parent / "shared/data"


@unittest.skipUnless(DATA.is_dir(), f"no test data at {DATA}")
class Guides(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def follow(self, guide):
        """Runs each `sh` block. Each line of a `text` block must be in what the block before it printed."""
        blocks = re.findall(r"^```(sh|text)\n(.*?)^```", (ROOT / "docs" / guide).read_text(), re.MULTILINE | re.DOTALL)
        self.assertEqual({kind for kind, _ in blocks}, {"sh", "text"})
        path = f"{pathlib.Path(os.environ['MIXEL']).parent}:{os.environ['PATH']}"
        for kind, block in blocks:
            if kind == "sh":
                done = subprocess.run(
                    ["bash", "-ec", block],
                    cwd=self.folder,
                    env=os.environ | {"PATH": path},
                    capture_output=True,
                    text=True,
                    check=False,
                )
                self.assertEqual(done.returncode, 0, block + done.stderr)
                continue
            for line in set(block.splitlines()) - {"..."}:
                self.assertIn(line, done.stdout + done.stderr)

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
