"""`mixel regions` on maps that are simulated from the sample."""

import os
import pathlib
import subprocess
import unittest

import numpy as np
from maps_by_region import differences, hard_maps, tabulate, truly_placed, wrong_maps
from segmenter import SAMPLE, Segmenter
from simulate import save
from simulate_maps import KINDS, Head


class Regions(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.mixel = cls.enterClassContext(Segmenter(pathlib.Path(os.environ["MIXEL"])))
        subprocess.run(cls.mixel.command([SAMPLE], "--save", "parcels"), check=True)
        cls.head = Head.of_result(cls.mixel.folder / "out", SAMPLE)
        cls.activity = cls.head.activity(KINDS["FDG"], 1)
        cls.still = cls.head.scan(cls.activity, KINDS["FDG"], np.eye(4), 1)
        save(*cls.still, cls.mixel.folder / "pet.nii")

    def run_regions(self, *words):
        command = [self.mixel.program, "regions", *words]
        return subprocess.run(command, cwd=self.mixel.folder, capture_output=True, text=True, check=False)

    def assert_refused(self, cause, *words):
        before = {file: file.stat().st_mtime_ns for file in self.mixel.folder.iterdir()}
        done = self.run_regions(*words)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertIn(cause, done.stderr)
        self.assertEqual({file: file.stat().st_mtime_ns for file in self.mixel.folder.iterdir()}, before)

    def test_a_motion_of_10_mm_and_10_degrees_changes_no_mean_by_3_percent(self):
        for name in ("FDG", "amyloid, negative", "striatal SPECT"):
            with self.subTest(name):
                kind = KINDS[name]
                activity = self.head.activity(kind, 2)
                still, moved = (
                    tabulate(self.mixel, self.head.scan(activity, kind, motion, 2))
                    for motion in (np.eye(4), self.head.motion(2))
                )
                self.assertGreater(len(moved.means), 80)
                self.assertLess(differences(moved, still).max(), 3)
                self.assertFalse(moved.warned)

    def test_a_slab_with_its_origin_elsewhere_leaves_the_rest_without_values(self):
        maps = hard_maps(self.head, self.activity, 3)
        _, slab, motion = next(each for each in maps if each[0] == "slab of 60 mm, origin away")
        found = tabulate(self.mixel, slab)
        self.assertLess(differences(found, truly_placed(self.mixel, slab, motion)).max(), 3)
        self.assertIn("Left-Caudate", found.means)
        self.assertNotIn("Left-Cerebellum-Cortex", found.means)

    def test_what_is_no_brain_is_refused_and_a_mirror_image_is_warned_of(self):
        maps = dict(wrong_maps(self.still, 1))
        save(*maps["ellipsoid of a brain's size"], self.mixel.folder / "egg.nii")
        self.assert_refused("'egg.nii': The map cannot be aligned", "out", "pet.nii", "egg.nii", "-o", "egg.tsv")
        save(*maps["left and right exchanged"], self.mixel.folder / "mirrored.nii")
        self.assertIn("left and right seem to be exchanged", self.run_regions("out", "mirrored.nii").stderr)

    def test_bad_input_is_named(self):
        save(np.ones((9, 9, 9, 2)), np.eye(4), self.mixel.folder / "frames.nii")
        self.assert_refused("is a 4D image", "out", "frames.nii")
        self.assert_refused("no result with the prefix 'none'", "none", "pet.nii")
        self.assert_refused("Left-Cerebellum-Cortex", "out", "pet.nii", "--relative-to", "cerebellum")
        self.assert_refused("--align", "out", "pet.nii", "--align", "rigid")

    def test_no_input_and_no_file_of_a_result_is_replaced(self):
        (self.mixel.folder / "link.tsv").symlink_to("pet.nii")
        for name in ("pet.nii", "link.tsv", "out_dseg.tsv", "out_report.tsv"):
            self.assert_refused(f"'{pathlib.Path(name).stem}.", "out_stats.json", "pet.nii", "-o", name, "--force")
        self.assert_refused("belongs to a saved result", "other", "pet.nii", "-o", "out_dseg.tsv", "--force")

    def test_names_stay_text_and_tell_the_images_apart(self):
        (self.mixel.folder / "=1+<b>\t.nii").symlink_to("pet.nii")
        words = ("out", "=1+<b>\t.nii", "pet.nii", "pet.nii", "--align", "none", "-o", "new/t.tsv")
        self.assertEqual(self.run_regions(*words).returncode, 0)
        heading, *rows = (line.split("\t") for line in (self.mixel.folder / "new/t.tsv").read_text().splitlines())
        self.assertEqual(heading, ["image", "code", "name", "volume_ml", "mean", "sd", "median"])
        self.assertEqual({len(row) for row in rows}, {7})
        first, *others = dict.fromkeys(row[0] for row in rows)
        self.assertRegex(first, "^[^=]+=1")
        self.assertEqual(others, ["pet.nii", "pet.nii (image 3)"])
        page = (self.mixel.folder / "new/t.html").read_text()
        self.assertNotIn("1+<b>", page)
        self.assertEqual(page.count("<figure"), 3 * 18)
        self.assert_refused("--force", *words)
        self.assertEqual(self.run_regions(*words, "--force").returncode, 0)
