"""Callbacks, Ctrl-C, threads and devices."""

import os
import pathlib
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import mixel
from mixel import _drivers
from phantom import SHAPE, InFolder, command, segment

ENDLESS = {"atlas": "none", "iterations": 1_000_000, "tolerance": 0}


class Control(InFolder):
    def test_callbacks_come_in_order_on_the_callers_thread(self):
        steps, previews = [], []
        result = segment(
            "t1.nii.gz",
            on_progress=lambda step: steps.append((step.done, threading.current_thread())),
            on_preview=previews.append,
        )
        self.assertEqual({thread for _, thread in steps}, {threading.current_thread()})
        self.assertEqual([done for done, _ in steps], sorted(done for done, _ in steps))
        self.assertEqual(previews[-1].shape, SHAPE)
        self.assertGreater((previews[-1] == result.labels).mean(), 0.98)

    def test_an_exception_in_a_callback_cancels_and_the_engine_lives_on(self):
        engine = mixel.Engine()
        with self.assertRaises(ZeroDivisionError):
            engine.segment("t1.nii.gz", on_preview=lambda _: 1 / 0, **ENDLESS)
        self.assert_equal(engine.segment("t1.nii.gz", atlas="none").labels, segment("t1.nii.gz").labels)

    def test_ctrl_c_cancels(self):
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        engine = mixel.Engine()
        ctrl_c = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
        with self.assertRaises(KeyboardInterrupt):
            ctrl_c.start()
            engine.segment("t1.nii.gz", **ENDLESS)
        self.assertTrue(engine.segment("t1.nii.gz", atlas="none").labels.any())

    def test_one_engine_finishes_while_another_is_at_work(self):
        working, finished = threading.Event(), threading.Event()

        def until_finished(step):
            if step.round > 0:
                working.set()
            if finished.is_set():
                raise InterruptedError

        with ThreadPoolExecutor() as pool:
            endless = pool.submit(mixel.Engine().segment, "t1.nii.gz", on_progress=until_finished, **ENDLESS)
            try:
                self.assertTrue(working.wait(60))
                self.assertTrue(mixel.Engine().segment("t1.nii.gz", atlas="none").labels.any())
                self.assertFalse(endless.done())
            finally:
                finished.set()
            self.assertIsInstance(endless.exception(), InterruptedError)


class Devices(InFolder):
    def test_a_listed_device_opens_and_agrees_with_the_reference(self):
        device = next(each for each in mixel.devices() if each.usable)
        engine = mixel.Engine(device)
        self.assertEqual(engine.device.name, device.name)
        result = engine.segment("t1.nii.gz", atlas="none")
        self.assertEqual(result.stats["device"]["name"], device.name)
        self.assertGreater((result.labels == segment("t1.nii.gz").labels).mean(), 0.999)
        with self.assertRaisesRegex(mixel.InputError, "no such card"):
            mixel.Engine(device="no such card")

    def test_without_a_driver_the_error_gives_the_command_for_one(self):
        os.mkdir("vendors")
        environment = {**os.environ, "OCL_ICD_VENDORS": os.path.abspath("vendors"), "MIXEL_DEVICE": ""}
        script = [sys.executable, "-c", "import mixel; mixel.segment('t1.nii.gz')"]
        for path, advice in ((os.environ["PATH"], _drivers.install_command()), ("vendors", "apt install pocl")):
            error = subprocess.run(script, env={**environment, "PATH": path}, capture_output=True, text=True).stderr
            self.assertIn("DeviceError: No OpenCL device was found", error)
            self.assertIn(advice, error)
        os.environ.update(environment)
        error = command("segment", "t1.nii.gz", "-o", "out").stderr
        self.assertTrue(error.endswith(f"To run on the CPU: {_drivers.install_command()}\n"), error)

    def test_pips_driver_is_advised_only_for_a_processor_that_it_knows(self):
        info = pathlib.Path("cpuinfo")
        self.enterContext(mock.patch.object(_drivers, "_CPU_INFO", info))
        self.enterContext(mock.patch.object(_drivers, "_pip_pocl", return_value=None))
        self.enterContext(mock.patch("os.uname", return_value=mock.Mock(machine="x86_64")))
        for vendor, family, advice in (
            ("GenuineIntel", 6, 'pip install "mixel[cpu]"'),
            ("AuthenticAMD", 25, 'pip install "mixel[cpu]"'),
            ("AuthenticAMD", 26, "sudo apt install pocl-opencl-icd"),
        ):
            info.write_text(f"processor\t: 0\nvendor_id\t: {vendor}\ncpu family\t: {family}\nmodel\t\t: 2\n")
            self.assertEqual(_drivers.install_command(), advice)

    def test_pips_driver_joins_the_machines_own(self):
        self.enterContext(mock.patch.object(_drivers, "_pip_pocl", return_value=pathlib.Path("/site/libpocl.so")))
        os.mkdir("vendors")
        os.environ.update(OCL_ICD_VENDORS="vendors", MIXEL_CACHE_DIR="cache")
        self.assertEqual(_drivers.loader_environment(), {"OCL_ICD_VENDORS": "/site/libpocl.so"})
        pathlib.Path("vendors/card.icd").write_text("libcard.so\n")
        with _drivers.shown_to_loader():
            listed = {file.read_text() for file in pathlib.Path(os.environ["OCL_ICD_VENDORS"]).glob("*.icd")}
        self.assertEqual(listed, {"libcard.so\n", "/site/libpocl.so\n"})
        self.assertEqual(os.environ["OCL_ICD_VENDORS"], "vendors")
        pathlib.Path("vendors/own.icd").write_text("libpocl.so.2\n")
        self.assertEqual(_drivers.loader_environment(), {})
