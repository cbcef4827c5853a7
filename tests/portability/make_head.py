#!/usr/bin/python3
"""make_head.py MM OUT: the sample brain in the atlas's scalp, with noise, in a 256 mm cube of voxels that wide."""

import sys
from pathlib import Path

import nibabel
import numpy as np
from scipy import ndimage

VOLUMES = Path(__file__).parents[2] / "volumes"


def resampled(name, affine, shape):
    image = nibabel.load(VOLUMES / name)
    voxels = image.get_fdata(dtype=np.float32)
    return ndimage.affine_transform(voxels, np.linalg.inv(image.affine) @ affine, output_shape=shape, order=1)


def main():
    mm = float(sys.argv[1])
    shape = (round(256 / mm),) * 3
    affine = nibabel.affines.from_matvec(mm * np.eye(3), [-128, -146, -120])
    brain = resampled("ch2bet.nii.gz", affine, shape)
    within_skull = ndimage.maximum_filter(brain > 0, 2 * round(6 / mm) + 1)
    head = np.where(within_skull, brain, 0.7 * resampled("atlas/head_outer_t1.nii.gz", affine, shape))
    head += 3 * np.random.default_rng(1).standard_normal(shape, np.float32)
    nibabel.save(nibabel.Nifti1Image(np.abs(10 * head).astype(np.int16), affine), sys.argv[2])


if __name__ == "__main__":
    main()
