"""What the benchmark scripts share: running `mixel segment`, and printing tables."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

import nibabel
import numpy as np
from numpy.typing import NDArray

Voxels: TypeAlias = NDArray[Any]
TISSUES = ("CSF", "GM", "WM")
ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "volumes/ch2bet.nii.gz"


def add_mixel_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mixel", type=Path, default=ROOT / "build/bin/mixel", help="the program to measure")


def load(path: Path) -> Voxels:
    return np.asarray(nibabel.load(path).dataobj)


def dice(a: Voxels, b: Voxels) -> float:
    return float(2 * (a & b).sum() / (a.sum() + b.sum()))


def print_row(*cells: str, heading: bool = False) -> None:
    print("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |", flush=True)
    if heading:
        print("|---" * len(cells) + "|")


class Segmenter:
    """Runs mixel into a scratch folder, and reads the outputs of the last run."""

    def __init__(self, program: Path) -> None:
        self.program = program
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)

    def __enter__(self) -> "Segmenter":
        return self

    def __exit__(self, *_: object) -> None:
        self.scratch.cleanup()

    def command(self, images: list[Path], *options: str) -> list[str]:
        prefix = str(self.folder / "out")
        return [str(self.program), "segment", *map(str, images), "-o", prefix, "--force", "--quiet", *options]

    def clear(self) -> None:
        """Removes the last run's files, so that replacing them is no part of a timed run."""
        for file in self.folder.glob("out_*"):
            file.unlink()

    def run(self, images: list[Path], *options: str) -> None:
        subprocess.run(self.command(images, "--no-report", *options), check=True)

    def output(self, name: str) -> Voxels:
        return load(self.folder / f"out_{name}.nii.gz")

    def statistics(self) -> Any:
        return json.loads((self.folder / "out_stats.json").read_text(encoding="utf-8"))
