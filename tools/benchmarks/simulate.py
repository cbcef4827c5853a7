"""Scans that no data set has, made from ones that it does."""

from pathlib import Path

import nibabel
import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation
from segmenter import Voxels, load


def save(voxels: Voxels, affine: Voxels, path: Path) -> Path:
    nibabel.save(nibabel.Nifti1Image(voxels.astype(np.float32), affine), path)
    return path


def fractions_of(case: Path) -> Voxels:
    return np.array([load(case / f"fraction_{tissue}.nii.gz") for tissue in ("csf", "gm", "wm")], np.float32)


def white_level(voxels: Voxels, fractions: Voxels) -> float:
    return float(np.median(voxels[fractions[2] > 0.9]))


def proton_density(case: Path, path: Path) -> Path:
    """A whole head from a simulated case, with 3% of noise and 30% of bias. Its scalp is a blend of the T1's and T2's."""
    fractions, t1, t2 = fractions_of(case), load(case / "t1.nii.gz"), load(case / "t2.nii.gz")
    scalp = ndimage.gaussian_filter(0.6 * t1 / white_level(t1, fractions) + 0.4 * t2 / white_level(t2, fractions), 0.6)
    signal = np.tensordot([1.3, 1.2, 1.0], fractions, 1) + (1 - fractions.sum(0)).clip(0) * scalp
    signal *= np.linspace(0.8, 1.2, signal.shape[1])[:, None]
    noise = np.random.default_rng(1).normal(0, 0.03, (2, *signal.shape))
    return save(100 * np.hypot(signal + noise[0], noise[1]), nibabel.load(case / "t1.nii.gz").affine, path)


def after_gadolinium(case: Path, path: Path) -> Path:
    """A simulated case's T1 of 1 mm, with the dura and vessels in the sulci up to twice as bright as white matter."""
    fractions, t1, mask = fractions_of(case), load(case / "t1.nii.gz"), load(case / "mask.nii.gz") > 0.5
    dura = ndimage.binary_dilation(mask) & ~mask
    # Where a smooth random field crosses zero it makes sheets, and these cut the sulci in winding lines.
    field = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=t1.shape).astype(np.float32), 4)
    vessels = (np.abs(field) < 0.2 * field.std()) & (fractions[0] > 0.5) & ~ndimage.binary_erosion(mask, iterations=20)
    enhanced = ndimage.gaussian_filter(1.5 * dura + 2.0 * vessels, 0.5)
    return save(t1 + white_level(t1, fractions) * enhanced, nibabel.load(case / "t1.nii.gz").affine, path)


def moved(source: Path, path: Path) -> Voxels:
    """Turns the head by 10 degrees and shifts it by 10 mm within its field of view. Returns that motion of the world."""
    image = nibabel.load(source)
    centre = (image.affine @ [*(np.array(image.shape) - 1) / 2, 1])[:3]
    motion = np.eye(4)
    motion[:3, :3] = Rotation.from_rotvec(np.radians(10) * np.array([2, -1, 2]) / 3).as_matrix()
    motion[:3, 3] = centre - motion[:3, :3] @ centre + [6, -8, 0]
    to_source = np.linalg.inv(motion @ image.affine) @ image.affine
    save(ndimage.affine_transform(image.get_fdata(dtype=np.float32), to_source, order=1), image.affine, path)
    return motion
