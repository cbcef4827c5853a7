#!/usr/bin/python3
"""Prints the stability table of docs/accuracy.md: how many labels change when a scan is changed in ways that
should not matter, and how flat the fitted field is before and after the scan's bias has been removed."""

import argparse
from pathlib import Path

import nibabel
import numpy as np
from segmenter import SAMPLE, Segmenter, Voxels, add_mixel_option, load, print_row


def smooth_fields(mask: Voxels) -> dict[str, Voxels]:
    """Each runs from 0.8 to 1.2 over the mask."""
    axes = [(np.arange(size) - at.min()) / np.ptp(at) * 2 - 1 for size, at in zip(mask.shape, np.nonzero(mask))]
    x, y, z = np.meshgrid(*axes, indexing="ij")
    shapes = {
        "tilted": z + 0.7 * y - 0.5 * x + y * z + x * x,
        "bump": np.exp(-((z - 0.4) ** 2 + (y + 0.3) ** 2 + (x - 0.2) ** 2) / 0.8),
        "wavy": np.sin(2.2 * z + 0.5) * np.cos(1.8 * y) + 0.6 * np.sin(2.5 * x),
    }
    return {name: 0.8 + 0.4 * (shape - shape[mask].min()) / np.ptp(shape[mask]) for name, shape in shapes.items()}


def labels_of(mixel: Segmenter, image: Voxels, mask: Voxels, affine: Voxels) -> Voxels:
    for name, voxels in (("image", image.astype(np.float32)), ("mask", mask.astype(np.uint8))):
        nibabel.save(nibabel.Nifti1Image(voxels, affine), mixel.folder / f"{name}.nii")
    mixel.run([mixel.folder / "image.nii"], "--mask", str(mixel.folder / "mask.nii"), "--save", "bias")
    return mixel.output("dseg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path, nargs="?", default=SAMPLE, help="a T1 scan; default: the sample")
    parser.add_argument("mask", type=Path, nargs="?", help="default: the voxels that are not 0")
    add_mixel_option(parser)
    arguments = parser.parse_args()
    image = load(arguments.image).astype(np.float32)
    mask = load(arguments.mask) > 0.5 if arguments.mask else image != 0
    # The header follows each change of the axes, so that the head stays where it is.
    affine = nibabel.load(arguments.image).affine
    flipped = affine @ nibabel.affines.from_matvec(-np.eye(3), np.array(image.shape) - 1)

    with Segmenter(arguments.mixel) as mixel:
        labels = labels_of(mixel, image, mask, affine)
        field = mixel.output("desc-biasfield_T1w")

        def report(change: str, changed: Voxels) -> None:
            print_row(change, f"{np.mean(changed[mask] != labels[mask]):.3%}")

        print_row("Change", "Labels that differ", heading=True)
        report("all axes flipped", np.flip(labels_of(mixel, np.flip(image), np.flip(mask), flipped)))
        report("axes in reverse order", labels_of(mixel, image.T, mask.T, affine[:, [2, 1, 0, 3]]).T)
        for scale in (1e-3, 1e6):
            report(f"intensities x {scale:g}", labels_of(mixel, image * scale, mask, affine))
        report("z-scored", labels_of(mixel, (image - image[mask].mean()) / image[mask].std(), mask, affine))
        for name, added in smooth_fields(mask).items():
            report(f"40% field, {name}", labels_of(mixel, image * added, mask, affine))

        labels_of(mixel, image / field, mask, affine)
        before, after = (np.log(each[mask]).std() for each in (field, mixel.output("desc-biasfield_T1w")))
        print(f"\nStandard deviation of the fitted field: {before:.1%}; on the corrected scan: {after:.1%}")


if __name__ == "__main__":
    main()
