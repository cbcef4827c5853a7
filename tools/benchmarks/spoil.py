#!/usr/bin/python3
"""Prints the table of docs/quality.md: spoils good T1 scans in many ways, and counts how many of the results
that come out wrong are flagged. A result is wrong if its GM or WM is over 5% from the unspoilt scan's."""

import argparse
import json
import subprocess
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import nibabel
import numpy as np
from segmenter import Segmenter, add_mixel_option, print_row
from spoilers import STRENGTHS, Scan, coarsened

WRONG_ABOVE = 0.05
BAD_INPUT = 2


@dataclass
class Outcome:
    scan: str
    way: str = "none"
    strength: float = 0
    # Of GM and WM; empty if mixel refused the scan.
    volumes_ml: list[float] = field(default_factory=list)
    error: float = 1
    verdict: str = "refused"
    reasons: list[str] = field(default_factory=list)
    measures: dict[str, float] = field(default_factory=dict)


def judge(mixel: Segmenter, scan: Scan, outcome: Outcome) -> Outcome:
    image, mask = mixel.folder / "image.nii", mixel.folder / "mask.nii"
    nibabel.save(nibabel.Nifti1Image(scan.voxels.astype(np.float32), scan.affine), image)
    options = []
    if scan.mask is not None:
        nibabel.save(nibabel.Nifti1Image(scan.mask.astype(np.uint8), scan.affine), mask)
        options = ["--mask", str(mask)]
    run = subprocess.run(mixel.command([image], "--no-report", *options), capture_output=True, text=True, check=False)
    if run.returncode == BAD_INPUT and outcome.way != "none":
        return outcome
    if run.returncode != 0:
        raise SystemExit(run.stderr)
    statistics = mixel.statistics()
    quality = statistics["quality"]
    return replace(
        outcome,
        volumes_ml=[statistics["volumes_ml"][tissue] for tissue in ("GM", "WM")],
        verdict=quality["verdict"],
        reasons=[reason["code"] for reason in quality["reasons"]],
        measures=quality["measures"],
    )


def trials(mixel: Segmenter, path: Path, arguments: argparse.Namespace) -> Iterator[Outcome]:
    image = nibabel.as_closest_canonical(nibabel.load(path))
    voxels = image.get_fdata(dtype=np.float32)
    scan = coarsened(Scan(voxels, image.affine, voxels != 0), np.full(3, arguments.shrink))
    name = f"{path.parent.name}/{path.name}"
    clean = judge(mixel, scan, Outcome(name, error=0))
    yield clean
    labels = mixel.output("dseg")
    scan = replace(scan, brain=labels > 0, white=float(np.median(scan.voxels[labels == 3])))
    for spoil, strengths in STRENGTHS.items():
        for strength in strengths if spoil.__name__ in arguments.ways else ():
            random = np.random.default_rng([arguments.seed, zlib.crc32(f"{name} {spoil.__name__} {strength}".encode())])
            if random.random() >= arguments.share:
                continue
            outcome = judge(mixel, spoil(scan, strength, random), Outcome(name, spoil.__name__, strength))
            if outcome.volumes_ml:
                outcome.error = float(np.abs(np.divide(outcome.volumes_ml, clean.volumes_ml) - 1).max())
            yield outcome


def print_counts(title: str, strengths: str, outcomes: list[Outcome]) -> None:
    cells = []
    for wrong in (True, False):
        flags = [each.verdict != "pass" for each in outcomes if (each.error > WRONG_ABOVE) == wrong]
        cells.append(f"{sum(flags)} of {len(flags)}")
    print_row(title, strengths, *cells)


def main() -> None:
    ways = [spoil.__name__ for spoil in STRENGTHS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path, nargs="+", help="T1 scans, stripped or not")
    parser.add_argument("--ways", nargs="*", choices=ways, default=ways, metavar="WAY", help=", ".join(ways))
    parser.add_argument("--shrink", type=int, default=1, help="average this many voxels along each axis first")
    parser.add_argument("--share", type=float, default=1, help="run only this share of the cases, drawn by the seed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--log", type=Path, help="append each outcome with its measures, as a line of JSON")
    add_mixel_option(parser)
    arguments = parser.parse_args()

    outcomes = []
    with Segmenter(arguments.mixel) as mixel:
        for path in arguments.scans:
            for outcome in trials(mixel, path, arguments):
                outcomes.append(outcome)
                if arguments.log:
                    with arguments.log.open("a", encoding="utf-8") as log:
                        print(json.dumps(asdict(outcome)), file=log)

    print_row("Spoilt by", "Strengths", "Wrong results flagged", "Right results flagged", heading=True)
    print_counts("nothing", "", [each for each in outcomes if each.way == "none"])
    for spoil, strengths in STRENGTHS.items():
        of_way = [each for each in outcomes if each.way == spoil.__name__]
        print_counts(spoil.__name__.replace("_", " "), ", ".join(map(str, strengths)), of_way)
    print_counts("all ways", "", [each for each in outcomes if each.way != "none"])


if __name__ == "__main__":
    main()
