#!/usr/bin/python3
"""Prints the table of docs/quality.md. It spoils good scans in many ways, and counts how many of the results that come
out wrong are flagged, how many of the right ones, and how often the first reason is the true cause."""

import argparse
import json
import subprocess
import zlib
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
import spoilers
from numpy.random import Generator
from segmenter import Segmenter, Voxels, add_mixel_option, print_row
from simulate import save
from spoilers import Scan, coarsened

BAD_INPUT = 2

# A result is wrong if one of these volumes differs from the unspoilt scan's by more than that share.
TISSUE_TOLERANCE, STRUCTURE_TOLERANCE, LESION_TOLERANCE = 0.05, 0.25, 0.25
NUCLEI = ("Thalamus", "Caudate", "Putamen", "Hippocampus", "Cerebellum-Cortex")
STRUCTURES = ["Brain-Stem", *(f"{side}-{name}" for name in NUCLEI for side in ("Left", "Right"))]
# A loss in one place shows only in the cortical regions. The small ones vary too much to tell.
LEAST_PARCEL_ML = 5
# Lesions are compared only where the unspoilt scan has so much of them.
LEAST_LESIONS_ML = 2


@dataclass(frozen=True)
class Way:
    spoil: Callable[[Scan, Any, Generator], Scan]
    strengths: tuple[float | str, ...]
    # The reasons that name the true cause.
    causes: tuple[str, ...]
    in_second: bool = False
    # Whether any volume that passes is wrong, because it counts a disease as healthy tissue.
    is_disease: bool = False

    @property
    def name(self) -> str:
        return self.spoil.__name__ + ("_in_second_image" if self.in_second else "")


MOVED = ("motion", "motion_or_stripes")
OF_ANY_IMAGE = (
    Way(spoilers.noise, (0.04, 0.08, 0.16), ("noisy",)),
    Way(spoilers.blur, (0.7, 1.4, 2.5), ("blurred",)),
    Way(spoilers.thick_slices, (3, 5, 8), ("thick_slices",)),
    Way(spoilers.motion, (1, 2, 5), MOVED),
    Way(spoilers.ghost, (0.08, 0.16, 0.3), MOVED),
    Way(spoilers.spike, (0.1, 0.2, 0.4), ("motion_or_stripes",)),
    Way(spoilers.striped_slices, (0.08, 0.16, 0.3), ("motion_or_stripes", "damaged_slices")),
    Way(spoilers.damaged_slices, (1, 4, 10), ("damaged_slices",)),
    Way(spoilers.shading, (1.3, 1.8, 3), ("uneven_tissues",)),
    Way(spoilers.dropout, (25, 40, 60), ("signal_lost",)),
)
WAYS = (
    *OF_ANY_IMAGE,
    Way(spoilers.saturation, (1.05, 0.95, 0.85), ("saturated",)),
    Way(spoilers.cut_off, (10, 25, 45), ("brain_cut_off",)),
    Way(spoilers.voxel_size, (0.5, 0.75, 1.3), ("brain_too_small", "brain_too_large")),
    Way(spoilers.tight_mask, (2, 4, 8), ("mask_cuts_brain",)),
    Way(spoilers.loose_mask, (2, 4, 10), ("mask_too_wide",)),
    Way(spoilers.shifted_mask, (4, 8, 16), ("mask_cuts_brain", "mask_too_wide")),
    Way(spoilers.missing_part, (*spoilers.PARTS, "lobe"), ("part_missing",)),
    Way(spoilers.glioma, (12, 18, 26), ("unexplained_tissue",), is_disease=True),
    Way(spoilers.infarct, (20, 30, 45), ("unexplained_tissue",), is_disease=True),
    *(replace(way, in_second=True) for way in OF_ANY_IMAGE),
    Way(spoilers.saturation, (1.6, 1.35, 1.15), ("saturated",), in_second=True),
    Way(spoilers.cut_off, (10, 35, 70), ("channel_covers_part",), in_second=True),
)


@dataclass(frozen=True)
class Trial:
    # A T1, and perhaps a FLAIR on its grid.
    images: tuple[Path, ...]
    way: Way | None = None
    strength: float | str = 0

    @property
    def name(self) -> str:
        return f"{self.images[0].parent.name} {self.way.name if self.way else 'none'} {self.strength}"


@dataclass
class Outcome:
    trial: str
    # The largest change of a volume, over its tolerance.
    error: float = np.inf
    verdict: str = "refused"
    reasons: list[str] = field(default_factory=list)
    has_true_cause: bool = False
    measures: dict[str, float] = field(default_factory=dict)
    changes: dict[str, float] = field(default_factory=dict)


def statistics_of(mixel: Segmenter, scans: list[Scan]) -> Any:
    """None if mixel refuses them."""
    images = [save(scan.voxels, scan.affine, mixel.folder / f"image{k}.nii") for k, scan in enumerate(scans)]
    options = ["--save", "parcels"]
    if scans[0].mask is not None:
        options += ["--mask", str(save(scans[0].mask, scans[0].affine, mixel.folder / "mask.nii"))]
    run = subprocess.run(mixel.command(images, "--no-report", *options), capture_output=True, text=True, check=False)
    if run.returncode not in (0, BAD_INPUT):
        raise SystemExit(run.stderr)
    return mixel.statistics() if run.returncode == 0 else None


@lru_cache(maxsize=1)
def unspoilt(images: tuple[Path, ...], program: Path, shrink: int) -> tuple[list[Scan], Any]:
    """The scans with what mixel finds in them, and its statistics."""
    scans = []
    for path in images:
        image = nibabel.as_closest_canonical(nibabel.load(path))
        voxels = image.get_fdata(dtype=np.float32)
        scans.append(coarsened(Scan(voxels, image.affine, voxels != 0), np.full(3, shrink)))
    with Segmenter(program) as mixel:
        statistics = statistics_of(mixel, scans)
        labels, structures = mixel.output("dseg"), mixel.output("desc-aseg_dseg")

    def known(scan: Scan, voxels: Voxels) -> Scan:
        fluid, grey, white = (float(np.median(voxels[labels == label])) for label in (1, 2, 3))
        return replace(scan, brain=labels > 0, structures=structures, fluid=fluid, grey=grey, white=white)

    return [known(scan, scan.voxels) for scan in scans], statistics


def volumes_in(statistics: Any) -> dict[str, float]:
    lesions = {"lesions": statistics["lesions"]["volume_ml"]} if len(statistics["contrasts"]) > 1 else {}
    return {
        **statistics["volumes_ml"],
        **statistics.get("parcels_ml", {}),
        **(statistics["structures_ml"] or {}),
        **lesions,
    }


def outcome_of(arguments: argparse.Namespace, trial: Trial) -> Outcome:
    scans, clean = unspoilt(trial.images, arguments.mixel, arguments.shrink)
    statistics, way = clean, trial.way
    if way:
        random = np.random.default_rng([arguments.seed, zlib.crc32(trial.name.encode())])
        with Segmenter(arguments.mixel) as mixel:
            statistics = statistics_of(mixel, [*scans[:-1], way.spoil(scans[-1], trial.strength, random)])
    if statistics is None:
        return Outcome(trial.name)

    before, after, quality = volumes_in(clean), volumes_in(statistics), statistics["quality"]
    tolerances = dict.fromkeys(("GM", "WM"), TISSUE_TOLERANCE) | dict.fromkeys(STRUCTURES, STRUCTURE_TOLERANCE)
    tolerances |= {
        name: STRUCTURE_TOLERANCE for name, ml in before.items() if name.startswith("ctx-") and ml >= LEAST_PARCEL_ML
    }
    if before.get("lesions", 0) >= LEAST_LESIONS_ML:
        tolerances["lesions"] = LESION_TOLERANCE
    changes = {name: (after.get(name) or 0) / before[name] - 1 for name in tolerances}
    error = max(abs(changes[name]) / tolerance for name, tolerance in tolerances.items())
    first = quality["reasons"][0] if quality["reasons"] else {"code": "", "message": ""}
    return Outcome(
        trial.name,
        np.inf if way and way.is_disease else error,
        quality["verdict"],
        [reason["code"] for reason in quality["reasons"]],
        bool(way and first["code"] in way.causes and (not way.in_second or "image 2" in first["message"].lower())),
        quality["measures"],
        changes,
    )


def print_counts(title: str, strengths: str, outcomes: list[Outcome]) -> None:
    def count(answers: list[bool]) -> str:
        return f"{sum(answers)} of {len(answers)}"

    print_row(
        title,
        strengths,
        count([each.verdict != "pass" for each in outcomes if each.error > 1]),
        count([each.verdict != "pass" for each in outcomes if each.error <= 1]),
        count([each.has_true_cause for each in outcomes if each.verdict != "pass"]),
    )


def main() -> None:
    names = [way.name for way in WAYS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path, nargs="*", help="T1 scans, stripped or not")
    parser.add_argument(
        "--pair", type=Path, nargs=2, action="append", default=[], help="a T1 and a FLAIR on its grid, which is spoilt"
    )
    parser.add_argument("--ways", nargs="*", choices=names, default=names, metavar="WAY", help=", ".join(names))
    parser.add_argument("--shrink", type=int, default=1, help="average this many voxels along each axis first")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="the number of scans that are spoilt at once")
    parser.add_argument("--log", type=Path, help="write each outcome with its measures, as a line of JSON")
    add_mixel_option(parser)
    arguments = parser.parse_args()

    ways = [way for way in WAYS if way.name in arguments.ways]
    trials = []
    for images in [(path,) for path in arguments.scans] + [tuple(pair) for pair in arguments.pair]:
        fitting = [way for way in ways if way.in_second == (len(images) > 1)]
        trials += [Trial(images), *(Trial(images, way, strength) for way in fitting for strength in way.strengths)]
    with ProcessPoolExecutor(arguments.jobs) as pool:
        outcomes = list(pool.map(partial(outcome_of, arguments), trials, chunksize=8))
    if arguments.log:
        arguments.log.write_text("".join(json.dumps(asdict(each)) + "\n" for each in outcomes), encoding="utf-8")

    def of(*chosen: Way | None) -> list[Outcome]:
        return [outcome for trial, outcome in zip(trials, outcomes) if trial.way in chosen]

    print_row("Spoilt by", "Strengths", "Wrong, flagged", "Right, flagged", "True cause first", heading=True)
    print_counts("nothing", "", of(None))
    for way in filter(of, ways):
        print_counts(way.name.replace("_", " "), ", ".join(map(str, way.strengths)), of(way))
    print_counts("all ways", "", of(*ways))


if __name__ == "__main__":
    main()
