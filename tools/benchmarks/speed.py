#!/usr/bin/python3
"""Prints the tables of docs/speed.md: whole processes, run in turns on one skull-stripped T1.

The peers are whichever of seg_EM, Atropos, FSL's fast and run_samseg (PyPI's samseg) are on PATH.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

import nibabel
import numpy as np
from scipy.ndimage import zoom
from segmenter import SAMPLE, Segmenter, add_mixel_option, print_row

KERNEL_CACHES = ("MIXEL_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")


@dataclass
class Contender:
    name: str
    command: list[str]
    # A slow one sits out some turns.
    every: int = 1
    seconds: list[float] = field(default_factory=list)
    peak_mib: list[float] = field(default_factory=list)
    statistics: list[Any] = field(default_factory=list)

    def run(self, folder: Path, environment: dict[str, str] | None = None) -> None:
        started = time.perf_counter()
        process = subprocess.Popen(self.command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        self.seconds.append(time.perf_counter() - started)
        self.peak_mib.append(usage.ru_maxrss / 1024)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise SystemExit(f"{self.name} failed with status {process.returncode}")

    def median_of(self, group: str, figure: str) -> float:
        return float(median(each[group][figure] for each in self.statistics))


def write_inputs(image: Path, folder: Path) -> None:
    """The peers' mask, and the image interpolated to ten times the voxels."""
    volume = nibabel.load(image)
    voxels = np.asarray(volume.dataobj)
    nibabel.save(nibabel.Nifti1Image((voxels != 0).astype(np.uint8), volume.affine), folder / "mask.nii.gz")
    factor = 10 ** (1 / 3)
    fine = zoom(voxels, factor, order=1) * zoom(voxels != 0, factor, order=0)
    steps = (np.array(voxels.shape) - 1) / (np.array(fine.shape) - 1)
    nibabel.save(nibabel.Nifti1Image(fine, volume.affine @ np.diag([*steps, 1])), folder / "fine.nii.gz")


def peers_on_path(image: str) -> list[Contender]:
    mask = "mask.nii.gz"
    seg_em = ["-mask", mask, *"-nopriors 3 -mrf_beta 0.4 -bc_order 3 -out em.nii.gz".split()]
    atropos = ["-x", mask, *"-d 3 -i KMeans[3] -m [0.1,1x1x1] -c [5,0] -r 0 -o [seg.nii.gz,p%d.nii.gz]".split()]
    samseg = ["--output", "samseg", "--threads", str(len(os.sched_getaffinity(0))), "--pallidum-separate"]
    peers = [
        Contender("seg_EM", ["seg_EM", "-in", image, *seg_em], every=2),
        Contender("Atropos", ["Atropos", "-a", image, *atropos], every=4),
        Contender("fast", ["fast", "-o", "fast", image], every=8),
        # It names structures too, and takes minutes.
        Contender("SAMSEG", ["run_samseg", "--input", image, *samseg], every=16),
    ]
    found = ((peer, shutil.which(peer.command[0])) for peer in peers)
    return [peer for peer, path in found if path and Path(path).resolve().name != "mixel-fast"]


def first_run_seconds(command: list[str], folder: Path) -> float:
    first = Contender("the first run", command)
    with tempfile.TemporaryDirectory() as empty:
        first.run(folder, os.environ | dict.fromkeys(KERNEL_CACHES, empty))
    return first.seconds[0]


def print_tables(own: list[Contender], others: list[Contender]) -> None:
    print_row("Process", "Runs", "Median s", "Range s", "Over mixel", "Peak MiB", heading=True)
    for each in own + others:
        times = f"{median(each.seconds):.3f}", f"{min(each.seconds):.2f} to {max(each.seconds):.2f}"
        ratio = median(each.seconds) / median(own[0].seconds)
        print_row(each.name, str(len(each.seconds)), *times, f"{ratio:.2f}", f"{median(each.peak_mib):.0f}")
    print()
    print_row("Process", "Rounds", "Read ms", "Solve ms", "Write ms", "Chunk p99 ms", "Device MB", heading=True)
    for each in own:
        stages = (f"{each.median_of('timing_ms', stage):.1f}" for stage in ("read", "solve", "write"))
        last = each.statistics[-1]
        p99 = each.median_of("chunks", "p99_ms")
        print_row(each.name, str(last["iterations"]), *stages, f"{p99:.2f}", f"{last['device_memory_mb']:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path, nargs="?", default=SAMPLE, help="default: the sample")
    parser.add_argument("--turns", type=int, default=9)
    parser.add_argument(
        "--visit", type=Path, nargs=2, metavar=("T1", "FLAIR"), help="also time this T1 alone, and with its FLAIR"
    )
    add_mixel_option(parser)
    arguments = parser.parse_args()
    image, program = arguments.image.resolve(), arguments.mixel.resolve()

    with Segmenter(program) as mixel:
        # A child's peak memory starts from its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, image, mixel.folder).result()
        own = [
            Contender("mixel", mixel.command([image])),
            Contender("mixel --atlas none", mixel.command([image], "--atlas", "none")),
            Contender("mixel --chunk-ms 0", mixel.command([image], "--chunk-ms", "0")),
            Contender("mixel, 10x the voxels", mixel.command([mixel.folder / "fine.nii.gz"]), every=2),
        ]
        if arguments.visit:
            visit = [path.resolve() for path in arguments.visit]
            own.append(Contender("mixel, the visit's T1", mixel.command(visit[:1])))
            own.append(Contender("mixel, with its FLAIR", mixel.command(visit)))
        first_run = first_run_seconds(own[0].command, mixel.folder)
        for warming in own:
            mixel.clear()
            subprocess.run(warming.command, check=True)
        device = mixel.statistics()["device"]
        bare = Contender("a bare OpenCL context", [str(program.with_name("mixel-bare-context")), device["name"]])
        others = [bare, *peers_on_path(str(image))]

        for turn in range(arguments.turns):
            for each in own + others:
                if turn % each.every == 0:
                    mixel.clear()
                    each.run(mixel.folder)
                    if each in own:
                        each.statistics.append(mixel.statistics())

    print(f"{device['name']}, driver {device['driver']}, {len(os.sched_getaffinity(0))} cores\n")
    print_tables(own, others)
    print(f"\nThe first run, with empty kernel caches: {first_run:.1f} s")


if __name__ == "__main__":
    main()
