"""Several scans at once, in other processes."""

import functools
import multiprocessing
import os
import pathlib
import re
import subprocess
import sys

import mixel
import nibabel
from phantom import AFFINE, InFolder, scan, segment, voxels

MANUAL = pathlib.Path(__file__).parents[2] / "docs/python.md"
# So that a hang fails the test.
PATIENCE_S = 200


class Manual(InFolder):
    def run_example(self, library):
        """Runs the manual's lines for that library as a script, but without the atlas, which fits no phantom."""
        (example,) = (
            block for block in re.findall("```python\n(.*?)```", MANUAL.read_text(), re.S) if library in block
        )
        pathlib.Path("script.py").write_text(example.replace('device="cpu"', 'device="cpu", atlas="none"'))
        os.mkdir("scans")
        for number in range(3):
            nibabel.save(nibabel.Nifti1Image(scan()[3 * number :], AFFINE), f"scans/sub-{number}.nii.gz")
        outcome = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=PATIENCE_S)
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        for number, line in zip(range(3), outcome.stdout.splitlines(), strict=True):
            expected = segment(f"scans/sub-{number}.nii.gz", device="cpu")
            self.assertEqual(line, f"sub-{number}.nii.gz {expected.verdict} {expected.volumes_ml['GM']}")
            self.assert_equal(voxels(f"out/sub-{number}_dseg.nii.gz"), expected.labels)

    def test_joblib(self):
        self.run_example("joblib")

    def test_dasks_distributed_scheduler(self):
        self.run_example("LocalCluster")


inherited = {}


def segment_on_inherited_engine():
    return inherited["engine"].segment("t1.nii.gz", atlas="none")


def in_a_worker(method, work):
    with multiprocessing.get_context(method).Pool(1) as pool:
        return pool.apply_async(work).get(PATIENCE_S)


class Pools(InFolder):
    def test_a_forked_worker_is_told_what_to_do(self):
        self.addCleanup(inherited.clear)
        engine = inherited["engine"] = mixel.Engine("cpu")
        for work in (
            mixel.devices,
            functools.partial(segment, "t1.nii.gz", device="cpu"),
            functools.partial(engine.segment, "t1.nii.gz", atlas="none"),
            segment_on_inherited_engine,
        ):
            with self.assertRaisesRegex(mixel.DeviceError, r'get_context\("spawn"\)') as caught:
                in_a_worker("fork", work)
            self.assertEqual(caught.exception.code, "forked_process")
        self.assertTrue(segment_on_inherited_engine().labels.any())

    def test_a_spawned_worker_opens_its_own_copy_of_an_engine(self):
        work = functools.partial(mixel.Engine("cpu", threads=1).segment, "t1.nii.gz", atlas="none")
        self.assert_equal(in_a_worker("spawn", work).fractions["GM"], work().fractions["GM"])

    def test_the_reference_works_in_a_forked_worker(self):
        self.addCleanup(inherited.clear)
        inherited["engine"] = mixel.Engine("reference")
        expected = segment_on_inherited_engine()
        self.assert_equal(in_a_worker("fork", segment_on_inherited_engine).labels, expected.labels)
