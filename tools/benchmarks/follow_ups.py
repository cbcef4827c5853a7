"""Later visits of a scan, in which the change is known."""

from dataclasses import dataclass
from pathlib import Path

import nibabel
import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation
from segmenter import Voxels, load
from simulate import displaced, fractions_of, offsets_from, save


@dataclass
class Rescan:
    """A new pose, shading, contrast and noise. A stripped scan stays stripped."""

    seed: int
    # The noise is a share of white matter's intensity, and `order` is that of the interpolation.
    noise: float = 0.02
    order: int = 3
    gamma: float = 1
    # The scanner's error of scale along each axis.
    drift: tuple[float, float, float] = (1, 1, 1)

    def motion(self, image: nibabel.Nifti1Image) -> Voxels:
        """From a place of the rescan to the same in the scan, in the world."""
        random = np.random.default_rng(self.seed)
        centre = (image.affine @ [*(np.array(image.shape) - 1) / 2, 1])[:3]
        linear = Rotation.from_rotvec(random.normal(0, 0.04, 3)).as_matrix() / self.drift
        return np.array(nibabel.affines.from_matvec(linear, centre - linear @ centre + random.normal(0, 1.5, 3)))

    def of(self, source: Path, path: Path, shifts: Voxels | None = None, voxels: Voxels | None = None) -> Path:
        """`shifts` has, for each voxel, how far away its content comes from. `voxels` replace the source's."""
        image = nibabel.load(source)
        voxels = image.get_fdata(dtype=np.float32) if voxels is None else voxels
        to_source = (np.linalg.inv(image.affine) @ self.motion(image) @ image.affine).astype(np.float32)
        places = np.tensordot(to_source[:3, :3], np.indices(voxels.shape, np.float32), 1)
        places += to_source[:3, 3, None, None, None]
        if shifts is not None:
            places += [ndimage.map_coordinates(shifts[..., axis], places, order=1) for axis in range(3)]
        bright = np.percentile(voxels[voxels > voxels.mean()], 80)
        moved = ndimage.map_coordinates(voxels, places, order=self.order, mode="nearest").clip(0)
        random = np.random.default_rng([self.seed, len(source.name)])
        shading = ndimage.zoom(random.normal(0, 0.07, (3, 3, 3)), np.array(voxels.shape) / 3, order=1)
        noise = self.noise * random.standard_normal((2, *voxels.shape), np.float32)
        signal = bright * np.hypot((moved / bright) ** self.gamma * np.exp(shading) + noise[0], noise[1])
        if (voxels == 0).mean() > 0.55:
            signal *= ndimage.map_coordinates((voxels > 0).astype(np.float32), places, order=1) > 0.5
        return save(signal, image.affine, path)


def shrinking(part: Voxels, loss: float, fade_mm: float) -> Voxels:
    """Shifts that take that share of the part's volume. They fade within `fade_mm` from 1 mm beyond it."""
    weight = np.exp(-np.square((ndimage.distance_transform_edt(~part) - 1).clip(0) / fade_mm)).astype(np.float32)
    offsets = offsets_from(np.array(ndimage.center_of_mass(part)), part.shape)
    return np.array(offsets * weight[..., None] * ((1 - loss) ** (-1 / 3) - 1))


def swelling(part: Voxels, gain: float) -> Voxels:
    """Shifts that move the part's walls outwards until it has gained that share. They fade within about 8 mm."""
    shifts = np.stack(np.gradient(ndimage.gaussian_filter(part.astype(np.float32), 4)), -1)
    for _ in range(3):
        sources = np.moveaxis(np.indices(part.shape, np.float32), 0, -1) + shifts
        shifts *= gain / (displaced(part.astype(np.float32), sources, 1).sum() / part.sum() - 1)
    return shifts


def with_cortex_thinned(case: Path, cortex: Voxels, loss: float) -> Voxels:
    """A simulated case's T1, in which CSF replaces that share of the brain at the outer surface of `cortex`."""
    csf, gm, wm = fractions_of(case)
    t1 = load(case / "t1.nii.gz").astype(np.float32)
    lost = np.minimum(gm, ndimage.gaussian_filter(csf * gm, 0.5)) * ndimage.binary_dilation(cortex)
    lost *= loss * (gm + wm).sum() / lost.sum()
    # The step from GM to CSF follows the shading.
    grey = ndimage.gaussian_filter(t1 * (gm > 0.95), 8) / ndimage.gaussian_filter(1.0 * (gm > 0.95), 8).clip(1e-6)
    return np.array(t1 - lost * grey * (1 - np.median(t1[csf > 0.95] / grey[csf > 0.95].clip(1))))


def new_lesions(structures: Voxels, spacing: Voxels, volumes_mm3: Voxels, seed: int) -> tuple[Voxels, Voxels]:
    """Each voxel's share of ellipsoids of those volumes in healthy cerebral white matter, and their centres."""
    random = np.random.default_rng(seed)
    white = ndimage.distance_transform_edt(np.isin(structures, (2, 41)), spacing) > 2
    free = np.argwhere(white & (ndimage.distance_transform_edt(structures != 77, spacing) > 8))
    shares = np.zeros(structures.shape, np.float32)
    centres = []
    for volume in volumes_mm3:
        centres.append(free[random.integers(len(free))] + random.uniform(-0.5, 0.5, 3))
        free = free[np.linalg.norm((free - centres[-1]) * spacing, axis=1) > 16]
        stretches = np.exp(random.normal(0, 0.15, 3))
        radii = stretches * np.cbrt(0.75 * volume / np.pi / stretches.prod())
        # Points that fill the ellipsoid evenly are dealt out to the voxels.
        points = random.uniform(-1, 1, (20000, 3))
        points = points[np.linalg.norm(points, axis=1) < 1]
        inside = np.rint(centres[-1] + points * radii / spacing).astype(int).clip(0, np.array(shares.shape) - 1)
        np.add.at(shares, tuple(inside.T), volume / spacing.prod() / len(points))
    return shares.clip(0, 1), np.array(centres)
