"""PET, perfusion and diffusion maps, painted from a head's tissues and then spoilt as a scanner would."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import nibabel
import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation
from segmenter import TISSUES, Voxels, load

CEREBELLUM, STRIATUM = (8, 47), (11, 12, 26, 50, 51, 58)


class Kind(NamedTuple):
    """The values of CSF, cortex, WM, cerebellar cortex, striatum and scalp, and the scanner's faults."""

    levels: tuple[float, float, float, float, float, float]
    fwhm_mm: float = 6
    voxel_mm: tuple[float, float, float] = (2, 2, 2)
    # A share of the brain's mean.
    noise: float = 0.1
    # The value in the wall of a ring-shaped tumour.
    ring: float = 0
    masked: bool = False


KINDS = {
    "FDG": Kind((0.1, 4, 1, 3.4, 4.5, 0.6)),
    "amyloid, negative": Kind((0.1, 1, 2.4, 0.9, 1.1, 0.6)),
    "amyloid, positive": Kind((0.1, 2.6, 2.4, 0.9, 2.6, 0.6)),
    "striatal tracer": Kind((0.1, 1.1, 0.9, 1, 9, 0.6)),
    "striatal SPECT": Kind((0.3, 1, 1, 1, 8, 0.8), fwhm_mm=9, voxel_mm=(3, 3, 3), noise=0.3),
    "ring-shaped tumour": Kind((0.2, 1.1, 0.7, 1.1, 1.2, 1.3), ring=8),
    "perfusion": Kind((0, 60, 20, 50, 55, 0), voxel_mm=(3.5, 3.5, 6), noise=0.35),
    "FA": Kind((0.05, 0.15, 0.5, 0.18, 0.2, 0), fwhm_mm=2.5, masked=True),
    "MD": Kind((3e-3, 9e-4, 7e-4, 8e-4, 7.5e-4, 0), fwhm_mm=2.5, noise=0.05, masked=True),
}


@dataclass
class Head:
    fractions: Voxels
    structures: Voxels
    t1: Voxels
    affine: Voxels

    @classmethod
    def of_result(cls, prefix: Path, t1: Path) -> "Head":
        fractions = np.array([load(Path(f"{prefix}_label-{tissue}_probseg.nii.gz")) for tissue in TISSUES])
        structures = load(Path(f"{prefix}_desc-aseg_dseg.nii.gz"))
        return cls(fractions, structures, load(t1).astype(np.float32), nibabel.load(t1).affine)

    @property
    def centre(self) -> Voxels:
        return nibabel.affines.apply_affine(self.affine, 4 * np.argwhere(self.structures[::4, ::4, ::4]).mean(0))

    def activity(self, kind: Kind, seed: int) -> Voxels:
        """The blurred map on the head's grid. Its tissues vary smoothly by about 15%, which no result knows of."""
        random = np.random.default_rng(seed)
        fluid, cortex, white, cerebellum, striatum, scalp = np.array(kind.levels, np.float32)
        by_code = np.full(256, cortex)
        by_code[list(CEREBELLUM)], by_code[list(STRIATUM)] = cerebellum, striatum
        waves = ndimage.zoom(random.normal(1, 0.15, (7, 7, 7)).astype(np.float32), 4)
        waves = waves[np.ix_(*(np.arange(size) * len(waves) // size for size in self.t1.shape))]
        csf, grey, wm = self.fractions
        values = fluid * csf + waves * (by_code[self.structures] * grey + white * wm)
        values += scalp * (1 - csf - grey - wm).clip(0) * (self.t1 / np.median(self.t1[wm > 0.9])).clip(0, 1)
        spacing = nibabel.affines.voxel_sizes(self.affine)
        if kind.ring:
            middle = nibabel.affines.apply_affine(np.linalg.inv(self.affine), self.centre + (30, 10, 25))
            axes = np.ogrid[tuple(map(slice, values.shape))]
            distance = np.sqrt(sum(((along - at) * mm) ** 2 for along, at, mm in zip(axes, middle, spacing)))
            values = np.select([distance < 14, distance < 22], [fluid, np.float32(kind.ring)], values)
        return ndimage.gaussian_filter(values, kind.fwhm_mm / 2.355 / spacing, truncate=3)

    def motion(self, seed: int, mm: float = 10, degrees: float = 10) -> Voxels:
        """A motion of the world by that much, in random directions."""
        axis, way = (vector / np.linalg.norm(vector) for vector in np.random.default_rng(seed).normal(size=(2, 3)))
        turn = Rotation.from_rotvec(np.radians(degrees) * axis).as_matrix()
        return nibabel.affines.from_matvec(turn, self.centre - turn @ self.centre + mm * way)

    def scan(self, activity: Voxels, kind: Kind, motion: Voxels, seed: int) -> tuple[Voxels, Voxels]:
        """The voxels and the affine of a scan of the head after that motion."""
        shape = tuple(int(size) for size in np.array([230, 250, 210]) / kind.voxel_mm)
        corner = self.centre - (np.array(shape) - 1) / 2 * kind.voxel_mm
        affine = nibabel.affines.from_matvec(np.diag(kind.voxel_mm), corner)
        to_head = np.linalg.inv(motion @ self.affine) @ affine
        values = ndimage.affine_transform(activity, to_head, output_shape=shape, order=1)
        brain = ndimage.affine_transform(self.structures, to_head, output_shape=shape, order=0) > 0
        # Reconstruction makes neighbours' noise alike. It moves with the head, so that only the seed changes it.
        noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 1.4 / np.array(kind.voxel_mm))
        noise = ndimage.affine_transform(noise, np.linalg.inv(motion @ affine) @ affine, order=3, mode="mirror")
        values = values + kind.noise * values[brain].mean() * noise / noise.std()
        return (values * brain if kind.masked else values), affine
