#!/usr/bin/python3
"""Writes the BIDS folder of docs/ageing-study.md: one real head, aged to several ages, each with an FDG PET.

With age the cortex thins, most in the frontal and temporal lobes, the hippocampi shrink, the ventricles grow, and the
cortex takes up less FDG. All participants have one person's folds, so they differ far less than real ones do."""

import argparse
import json
from pathlib import Path

import nibabel
import numpy as np
from follow_ups import Rescan, shrinking, swelling
from scipy import ndimage
from segmenter import Segmenter, Voxels, add_mixel_option
from simulate import save
from simulate_maps import KINDS, Head

YOUNGEST, OLDEST = 20, 85
# The DKT codes, without their side, of the regions that thin most.
VULNERABLE = (3, 15, 18, 20, 24, 27, 28, 30, 31)


def cropped(mixel: Segmenter, t1: Path) -> tuple[Head, Voxels]:
    """The head within 15 mm of its brain's box, and its parcels."""
    mixel.run([t1], "--save", "parcels")
    head = Head.of_result(mixel.folder / "out", t1)
    box = tuple(slice(max(along.min() - 15, 0), along.max() + 16) for along in head.structures.nonzero())
    affine = head.affine @ nibabel.affines.from_matvec(np.eye(3), [along.start for along in box])
    fractions = head.fractions[(slice(None), *box)].copy()
    return Head(fractions, head.structures[box].copy(), head.t1[box].copy(), affine), mixel.output(
        "desc-aparcaseg_dseg"
    )[box]


def outer_surface(fractions: Voxels) -> Voxels:
    """The area of the border between the brain and its CSF in each voxel of 1 mm, in mm²."""
    fluid = 1 - fractions[1] - fractions[2]
    # Across a border this adds up to 1, also in a sulcus that is too narrow for a voxel of pure CSF.
    return np.array(np.linalg.norm(np.gradient(fluid), axis=0) / ndimage.maximum_filter(fluid, 3).clip(0.2))


def write_cohort(mixel: Segmenter, t1: Path, count: int, folder: Path) -> None:
    """`t1` is an adult's whole head, in voxels of 1 mm."""
    head, parcels = cropped(mixel, t1)
    cortex, vulnerable = parcels >= 1000, (parcels >= 1000) & np.isin(parcels % 1000, VULNERABLE)
    # These are the changes by the oldest age. The first is the share of each voxel that turns from GM to CSF.
    thinning = outer_surface(head.fractions) * ndimage.maximum_filter(0.1 * cortex + 0.35 * vulnerable, 3)
    hippocampi = sum(shrinking(head.structures == code, 0.2, 5) for code in (17, 53))
    ventricles = swelling(np.isin(head.structures, (4, 43)), 0.8)
    fluid, grey = (np.median(head.t1[fraction > 0.95]) for fraction in head.fractions[:2])
    source = save(head.t1, head.affine, mixel.folder / "young.nii")
    fdg = KINDS["FDG"]
    uptake, fading = head.activity(fdg, 1), ndimage.gaussian_filter(0.3 * vulnerable.astype(np.float32), 2.5)

    random = np.random.default_rng(1)
    rows = ["participant_id\tage\tsex"]
    for number, age in enumerate(random.permutation(np.linspace(YOUNGEST, OLDEST, count).round()), 1):
        name = f"sub-{number:02}"
        rows.append(f"{name}\t{age:.0f}\t{'FM'[number % 2]}")
        for kind in ("anat", "pet"):
            (folder / name / kind).mkdir(parents=True)
        # Each person ages in their own way, and has their own size of head.
        of_cortex, of_depth = (age - YOUNGEST) / (OLDEST - YOUNGEST) + random.normal(0, 0.15, 2)
        size = float(random.normal(0.985 if number % 2 == 0 else 1.0, 0.015))
        aged = head.t1 - (grey - fluid) * np.minimum(of_cortex * thinning, head.fractions[1])
        shifts = (of_depth * (hippocampi + ventricles)).astype(np.float32)
        scan = Rescan(number, drift=(size,) * 3)
        scan.of(source, folder / f"{name}/anat/{name}_T1w.nii", shifts, aged.astype(np.float32))
        motion = head.motion(number) @ np.linalg.inv(scan.motion(nibabel.load(source)))
        pet = head.scan(uptake * (1 - of_cortex * fading), fdg, motion, number)
        save(*pet, folder / f"{name}/pet/{name}_pet.nii.gz")
    (folder / "participants.tsv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    about = {"Name": "A simulated ageing study", "BIDSVersion": "1.9.0"}
    (folder / "dataset_description.json").write_text(json.dumps(about), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("t1", type=Path, help="an adult's whole head, in voxels of 1 mm")
    parser.add_argument("folder", type=Path, help="the BIDS folder to make")
    parser.add_argument("--count", type=int, default=24, help="the number of participants")
    add_mixel_option(parser)
    arguments = parser.parse_args()
    with Segmenter(arguments.mixel) as mixel:
        write_cohort(mixel, arguments.t1, arguments.count, arguments.folder)


if __name__ == "__main__":
    main()
