#!/usr/bin/python3
"""Prints the tables of docs/regions.md: how a motion of 10 mm and 10 degrees changes the regional means of simulated
maps, what other faults of a map do to them, and how well maps of the wrong thing match."""

import argparse
import csv
import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import nibabel
import numpy as np
from scipy import ndimage
from segmenter import ROOT, Segmenter, Voxels, add_mixel_option, print_row
from simulate import fractions_of, save
from simulate_maps import KINDS, Head

HEADS = ("sim/s04_n3_b30", "sim/s20_n7_b50", "heads/philips_mprage", "heads/openneuro_uts01", "heads/child_3y")
Map = tuple[Voxels, Voxels]


class Table(NamedTuple):
    """A map that was refused has no means."""

    means: dict[str, float]
    match: int
    seconds: float
    warned: bool


def tabulate(mixel: Segmenter, image: Map, *options: str) -> Table:
    """The means of the structures and parcels of GM and WM that have 0.3 ml or more."""
    file = save(*image, mixel.folder / "map.nii")
    command = [str(mixel.program), "regions", str(mixel.folder / "out"), str(file), *options]
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started
    match = re.search(r"explains (\d+)%", done.stderr)
    if done.returncode != 0 and not match:
        raise RuntimeError(done.stderr)
    means = {
        row["name"]: float(row["mean"])
        for row in csv.DictReader(done.stdout.splitlines(), delimiter="\t")
        if row["mean"] != "n/a" and float(row["volume_ml"]) >= 0.3 and not re.search("Vent(ricle)?$|CSF", row["name"])
    }
    return Table(
        means, int(match[1]) if match else 0, seconds, "only weakly" in done.stderr or "exchanged" in done.stderr
    )


def differences(found: Table, wanted: Table) -> Voxels:
    """In percent. It is infinite for a map that was refused."""
    shared = [100 * abs(mean / wanted.means[name] - 1) for name, mean in found.means.items() if name in wanted.means]
    return np.array(shared or [np.inf])


def truly_placed(mixel: Segmenter, image: Map, motion: Voxels) -> Table:
    return tabulate(mixel, (image[0], np.linalg.inv(motion) @ image[1]), "--align", "none")


def hard_maps(head: Head, activity: Voxels, seed: int) -> Iterator[tuple[str, Map, Voxels]]:
    """Each comes with its true motion."""
    kind, motion = KINDS["FDG"], head.motion(seed)
    voxels, affine = head.scan(activity, kind, motion, seed)
    far = nibabel.affines.from_matvec(np.eye(3), [130, -90, 850])
    yield "origin 0.9 m away", (voxels, far @ affine), far @ motion
    wide = head.motion(seed, 20, 35)
    yield "moved by 20 mm and 35 degrees", head.scan(activity, kind, wide, seed), wide
    reordered = nibabel.Nifti1Image(voxels, affine).as_reoriented([[2, -1], [0, 1], [1, -1]])
    yield "other order of axes", (reordered.get_fdata(), reordered.affine), motion
    holes = np.random.default_rng(seed).random(voxels.shape) < 0.05
    yield "5% of voxels NaN", (np.where(holes, np.nan, voxels), affine), motion
    slab = affine @ nibabel.affines.from_matvec(np.eye(3), [0, 0, 45])
    yield "slab of 60 mm", (voxels[:, :, 45:75], slab), motion
    yield "slab of 60 mm, origin away", (voxels[:, :, 45:75], far @ slab), far @ motion
    yield "lower part padded with 0", (voxels * (np.arange(voxels.shape[2]) >= 45), affine), motion
    body = np.pad(voxels, ((80, 80), (80, 80), (250, 0)))
    body[85:190, 100:185, :220], body[120:150, 120:150, 30:60] = 1, 80
    corner = nibabel.affines.from_matvec(np.eye(3), [-80, -80, -250])
    yield "with the trunk, origin away", (body, far @ affine @ corner), far @ motion
    yield "voxels of 6 mm", head.scan(activity, kind._replace(voxel_mm=(6, 6, 6)), motion, seed), motion
    yield "noise of 60%", head.scan(activity, kind._replace(noise=0.6), motion, seed), motion


def wrong_maps(image: Map, seed: int) -> Iterator[tuple[str, Map]]:
    voxels, affine = image
    noise = np.random.default_rng(seed).normal(size=voxels.shape)
    yield "noise", (noise, affine)
    yield "smooth noise", (ndimage.gaussian_filter(noise, 3), affine)
    x, y, z = ((along - along.mean()) * 2 for along in np.indices(voxels.shape))
    egg = (x / 68) ** 2 + (y / 85) ** 2 + (z / 60) ** 2 < 1
    yield "ellipsoid of a brain's size", (ndimage.gaussian_filter(1.0 * egg, 1.3) + 0.05 * noise, affine)
    yield "upside down", (voxels[:, :, ::-1], affine)
    yield "left and right exchanged", (voxels[::-1], affine)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heads", nargs="*", default=HEADS, help="folders of the data that hold a t1.nii.gz")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data", help="the folder of test data")
    add_mixel_option(parser)
    arguments = parser.parse_args()
    moved: dict[str, list[tuple[Voxels, Voxels, int]]] = {}
    hard: dict[str, list[tuple[Voxels, int]]] = {}
    wrong: dict[str, list[Table]] = {}
    proper = []
    earlier: list[Map] = []
    with Segmenter(arguments.mixel) as mixel:
        for seed, case in enumerate(arguments.data / name for name in arguments.heads):
            mixel.run([case / "t1.nii.gz"], "--save", "parcels")
            head = Head.of_result(mixel.folder / "out", case / "t1.nii.gz")
            if (case / "fraction_gm.nii.gz").exists():
                head.fractions = fractions_of(case)
            for number, (name, kind) in enumerate(KINDS.items(), 100 * seed):
                activity, motion = head.activity(kind, number), head.motion(number)
                still, image = head.scan(activity, kind, np.eye(4), number), head.scan(activity, kind, motion, number)
                found = tabulate(mixel, image)
                against = (tabulate(mixel, still), truly_placed(mixel, image, motion))
                moved.setdefault(name, []).append(
                    (differences(found, against[0]), differences(found, against[1]), found.match)
                )
                proper.append(found)
                if name != "FDG":
                    continue
                for fault, spoilt, true_motion in hard_maps(head, activity, number):
                    found = tabulate(mixel, spoilt)
                    proper.append(found)
                    errors = differences(found, truly_placed(mixel, spoilt, true_motion))
                    hard.setdefault(fault, []).append((errors, found.match))
                for fault, other in [*wrong_maps(still, number), *(("another person", each) for each in earlier)]:
                    wrong.setdefault(fault, []).append(tabulate(mixel, other))
                earlier.append(still)

    def spread(errors: tuple[Voxels, ...]) -> str:
        return f"{np.median(np.concatenate(errors)):.1f}%, {np.concatenate(errors).max():.1f}%"

    def span(matches: tuple[int, ...]) -> str:
        return f"{min(matches)} to {max(matches)}%"

    print_row("Map", "Against the unmoved: median, worst", "Against the true motion", "Match", heading=True)
    for name, rows in moved.items():
        unmoved, placed, matches = zip(*rows)
        print_row(name, spread(unmoved), spread(placed), span(matches))
    print()
    print_row("FDG", "Against the true motion: median, worst", "Match", heading=True)
    for name, pairs in hard.items():
        placed, matches = zip(*pairs)
        print_row(name, spread(placed), span(matches))
    print()
    print_row("Wrong map", "Refused", "Warned of", "Match", heading=True)
    for name, tables in wrong.items():
        refused = sum(not table.means for table in tables)
        print_row(
            name,
            f"{refused} of {len(tables)}",
            str(sum(table.warned for table in tables)),
            span(tuple(table.match for table in tables)),
        )
    print(f"\nOf {len(proper)} maps of the right person, {sum(table.warned for table in proper)} were warned of.")
    print(f"The median time of the command: {np.median([table.seconds for table in proper]):.1f} s")


if __name__ == "__main__":
    main()
