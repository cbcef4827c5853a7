#!/usr/bin/env python3
"""Packs the label maps and the lesion masks into the one file that train.py paints from."""

import argparse
from pathlib import Path

import nibabel
import numpy as np
import torch
from classes import BRAIN, MATERIALS, NUMBER
from numpy.typing import NDArray
from scipy import ndimage
from torch.nn import functional

Mask = NDArray[np.bool_]
Labels = NDArray[np.uint8]
Matrix = NDArray[np.float64]

# These patients' scans are scored, so the network must not know their lesions.
SCORED_PATIENTS = ("patient07", "patient19", "patient26")
# The parts by which a head is aligned with the template: codes of the label maps, and CerebrA's right-side labels.
LANDMARKS = (
    ((7, 8, 46, 47), (39, 46, 2, 20, 50)),
    ((16,), (11,)),
    ((10, 49), (40,)),
    ((12, 13, 51, 52), (21, 27)),
    ((17, 18, 53, 54), (48, 19)),
)


def distance_to(mask: Mask, reach: int) -> NDArray[np.float32]:
    """Exact up to `reach` voxels, and at least that beyond, so that only a box around the mask is searched."""
    box = tuple(slice(max(along.min() - reach, 0), along.max() + reach + 1) for along in mask.nonzero())
    distances = np.full(mask.shape, 1000, np.float32)
    distances[box] = ndimage.distance_transform_edt(~mask[box])
    return distances


def largest_part(mask: Mask) -> Mask:
    parts = ndimage.label(mask)[0]
    return parts == 1 + np.bincount(parts.ravel())[1:].argmax()


def smooth_parts(masks: list[Mask]) -> torch.Tensor:
    return torch.from_numpy(np.stack([ndimage.gaussian_filter(mask[::2, ::2, ::2] * 1.0, 1.2) for mask in masks]))


class Template:
    """The MNI template's brain and landmarks, at points 4 mm apart."""

    def __init__(self, folder: Path) -> None:
        image = nibabel.load(folder / "cerebra.nii.gz")
        labels = np.asarray(image.dataobj).astype(int)
        labels[labels > 51] -= 51
        tissue = sum(nibabel.load(folder / f"{name}.nii.gz").get_fdata() for name in ("gm", "wm")) > 0.5
        masks = [ndimage.binary_closing(tissue, iterations=4), *(np.isin(labels, ours) for _, ours in LANDMARKS)]
        self.parts = smooth_parts([ndimage.binary_fill_holes(mask) for mask in masks])[:, ::2, ::2, ::2]
        voxels = 4 * np.moveaxis(np.indices(self.parts.shape[1:]), 0, -1)
        self.places = torch.from_numpy(nibabel.affines.apply_affine(image.affine, voxels))

    def affine_to(self, codes: NDArray[np.int16], brain: Mask) -> Matrix:
        """From MNI coordinates to the voxels of a label map, which are 1 mm along R, A and S."""
        masks = [ndimage.binary_closing(brain, iterations=4), *(np.isin(codes, theirs) for theirs, _ in LANDMARKS)]
        parts = smooth_parts(masks)
        own_centre = torch.tensor(ndimage.center_of_mass(brain))
        centre = (self.places * self.parts[0, ..., None]).sum((0, 1, 2)) / self.parts[0].sum()
        # The last column is a shift in units of 60 mm, so that all twelve take like steps.
        affine = (0.92 * torch.eye(3, 4, dtype=torch.float64)).requires_grad_()
        optimiser = torch.optim.Adam([affine], 0.01)
        for _ in range(150):
            voxels = (self.places - centre) @ affine[:, :3].T + 60 * affine[:, 3] + own_centre
            grid = (voxels / (torch.tensor(parts.shape[1:]) - 1) - 1).flip(-1)
            optimiser.zero_grad()
            (
                functional.grid_sample(parts[None], grid[None], align_corners=True)[0] - self.parts
            ).square().sum().backward()
            optimiser.step()
        linear, shift = affine.detach()[:, :3], 60 * affine.detach()[:, 3] + own_centre
        return nibabel.affines.from_matvec(linear.numpy(), (shift - linear @ centre).numpy())


def where(materials: Labels, *names: str) -> Mask:
    return np.array([material.name in names for material in MATERIALS])[materials]


def close_cavity(materials: Labels, height: NDArray[np.float32]) -> None:
    """The cavity of the skull ends just below the cerebellum, and holds the venous sinuses."""
    brain = where(materials, *BRAIN)
    above = height > np.quantile(height[where(materials, "cerebellar_cortex")], 0.0005) - 2
    near = distance_to(brain, 20)
    fluid = where(materials, "csf")
    cavity = largest_part(ndimage.binary_opening(brain | (fluid & above & (near < 20))))
    materials[fluid & ~ndimage.binary_dilation(cavity)] = NUMBER["spinal_csf"]
    materials[where(materials, "vein") & above & (near < 12)] = NUMBER["sinus"]


def add_dura(materials: Labels, codes: NDArray[np.int16]) -> None:
    """The maps call all of it CSF. Falx and tentorium lie midway between the parts that they divide."""
    fluid = where(materials, "csf")
    left, right = distance_to(np.isin(codes, (2, 3)), 16), distance_to(np.isin(codes, (41, 42)), 16)
    cerebrum, cerebellum = np.minimum(left, right), distance_to(where(materials, "cerebellar_cortex"), 16)
    deep = distance_to(where(materials, "lateral_ventricle", "third_ventricle", "ventral_dc", "stem", "chiasm"), 19)
    falx = (np.abs(left - right) < 1.3) & (deep > 18) & (cerebrum < cerebellum)
    tentorium = (np.abs(cerebrum - cerebellum) < 1.3) & (deep > 9) & (cerebrum < 8)
    materials[fluid & ndimage.binary_dilation(where(materials, "bone", "marrow"))] = NUMBER["outer_dura"]
    materials[fluid & (falx | tentorium)] = NUMBER["falx"]


def add_thin_layers(materials: Labels) -> None:
    """Layers that real scans show and the maps do not draw."""
    white, grey = where(materials, "white_matter"), where(materials, "cortex", "cerebellar_cortex")
    to_putamen, to_cortex = distance_to(where(materials, "putamen"), 4), distance_to(grey, 5)
    to_ventricle = distance_to(where(materials, "lateral_ventricle"), 4)
    to_horn = distance_to(where(materials, "hippocampus"), 4)
    materials[white & (to_putamen > 1.3) & (to_putamen < 3.1) & (to_cortex > 1.3) & (to_cortex < 5)] = NUMBER[
        "claustrum"
    ]
    materials[white & (to_ventricle < 1.5)] = NUMBER["lining"]
    materials[where(materials, "csf") & (to_cortex < 1.1)] = NUMBER["pial_csf"]
    materials[where(materials, "choroid") & (to_horn < 4) & (to_ventricle > 3)] = NUMBER["horn_choroid"]


def head_of(path: Path, template: Template) -> tuple[Labels, Matrix]:
    codes = np.ascontiguousarray(nibabel.as_closest_canonical(nibabel.load(path)).dataobj, np.int16)
    number_of_code = np.full(codes.max() + 1000, NUMBER["csf"], np.uint8)
    for number, material in enumerate(MATERIALS):
        number_of_code[list(material.codes)] = number
    materials = number_of_code[codes]
    affine = template.affine_to(codes, where(materials, *BRAIN))
    upwards = np.linalg.inv(affine)[2]
    close_cavity(materials, np.tensordot(upwards[:3], np.indices(codes.shape, np.float32), 1))
    add_dura(materials, codes)
    add_thin_layers(materials)
    return materials, affine


def lesion_bits(folder: Path) -> tuple[NDArray[np.int32], Matrix, int]:
    """One bit for each patient, the affine from MNI coordinates to its voxels, and the number of patients."""
    paths = [path for path in sorted(folder.glob("*.nii.gz")) if not path.name.startswith(SCORED_PATIENTS)]
    images = [nibabel.load(path) for path in paths]
    bits = np.sum([(image.get_fdata() > 0.5).astype(np.int32) << k for k, image in enumerate(images)], 0, np.int32)
    return bits, np.linalg.inv(images[0].affine), len(images)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has label_maps/, lesion_masks/ and atlas/")
    parser.add_argument("output", type=Path, help="an .npz file")
    arguments = parser.parse_args()
    template = Template(arguments.data / "atlas")
    heads, affines = zip(
        *(head_of(path, template) for path in sorted(arguments.data.glob("label_maps/*.nii.gz"))), strict=True
    )
    lesions, to_lesions, patients = lesion_bits(arguments.data / "lesion_masks")
    np.savez_compressed(
        arguments.output, heads=heads, to_heads=affines, lesions=lesions, to_lesions=to_lesions, patients=patients
    )


if __name__ == "__main__":
    main()
