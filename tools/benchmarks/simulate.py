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


def displaced(voxels: Voxels, sources: Voxels, order: int = 3) -> Voxels:
    """`sources` has, for each voxel, the voxel that it comes from: [x][y][z][axis]."""
    return ndimage.map_coordinates(voxels, np.moveaxis(sources, -1, 0), order=order)


def offsets_from(centre: Voxels, shape: tuple[int, ...]) -> Voxels:
    return np.moveaxis(np.indices(shape, np.float32), 0, -1) - centre.astype(np.float32)


def atrophied(source: Path, structures: Voxels, gap_mm: float, path: Path) -> Path:
    """The brain, which `structures` labels, draws back that far from the top of its skull, and CSF fills the gap."""
    image = nibabel.load(source)
    voxels, brain = image.get_fdata(dtype=np.float32), structures > 0
    centre = np.array(ndimage.center_of_mass(brain))
    offsets = offsets_from(centre, brain.shape)
    # The base of the brain stays where it is.
    share = np.interp(offsets @ image.affine[2, :3], (-21, 9), (0, 1))
    sources = centre + offsets * (1 + gap_mm / 70 * share[..., None])
    kept = displaced(brain.astype(np.float32), sources, 1)
    level = np.median(voxels[ndimage.binary_erosion(np.isin(structures, (4, 43)))])
    fluid = np.random.default_rng(1).normal(level, 0.1 * level, brain.shape)
    return save(
        np.where(brain, fluid + kept * (displaced(voxels, sources) - fluid), voxels).clip(0), image.affine, path
    )


def with_structure_shrunk(source: Path, structure: Voxels, loss: float, path: Path) -> Path:
    """The structure loses that share of its volume, and what lies within about 10 mm of it follows."""
    image = nibabel.load(source)
    voxels = image.get_fdata(dtype=np.float32)
    box = tuple(slice(max(along.min() - 16, 0), along.max() + 17) for along in structure.nonzero())
    centre = np.array(ndimage.center_of_mass(structure[box]))
    weight = np.exp(-np.square((ndimage.distance_transform_edt(~structure[box]) - 2).clip(0) / 5))
    sources = centre + offsets_from(centre, weight.shape) * (1 + weight[..., None] * ((1 - loss) ** (-1 / 3) - 1))
    voxels[box] = np.where((voxels[box] > 0) & (weight > 0.001), displaced(voxels[box], sources).clip(1), voxels[box])
    return save(voxels, image.affine, path)


def flair_of_old_age(case: Path, path: Path) -> Path:
    """A stripped FLAIR in 5 mm slices, painted from an old person's t1 and aseg, with bright rims on the ventricles."""
    image, aseg = nibabel.load(case / "t1.nii.gz"), load(case / "aseg.nii.gz")
    white, grey = np.isin(aseg, (2, 41, 7, 46, 16, 28, 60)), (aseg > 0) & ~np.isin(aseg, (4, 43, 5, 44, 14, 15, 24))
    random = np.random.default_rng(1)
    reach = 5 + 60 * ndimage.gaussian_filter(random.normal(size=aseg.shape), 5)
    rims = np.isin(aseg, (2, 41)) & (ndimage.distance_transform_edt(~np.isin(aseg, (4, 43))) < reach)
    signal = ndimage.gaussian_filter(np.select([rims, white, grey], [1.7, 1.0, 1.15], 0.2), (0.6, 0.6, 1.6))[:, :, 2::5]
    signal = np.abs(signal + random.normal(0, 0.04, signal.shape)) * (load(case / "t1.nii.gz")[:, :, 2::5] > 0)
    return save(100 * signal, image.affine @ nibabel.affines.from_matvec(np.diag([1, 1, 5]), [0, 0, 2]), path)


def loosely_stripped(source: Path, mask: Voxels, path: Path) -> Path:
    """A head of about 1 mm, with 4 mm left around its brain, and the neck and the base of the skull below that."""
    image = nibabel.load(source)
    below = offsets_from(np.array(ndimage.center_of_mass(mask)), mask.shape) @ image.affine[2, :3] < -35
    kept = ndimage.distance_transform_edt(~mask, image.header.get_zooms()) < np.where(below, 22, 4)
    return save(image.get_fdata(dtype=np.float32) * kept, image.affine, path)
