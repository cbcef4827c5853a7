"""The ways in which spoil.py spoils a scan. Each takes the scan, a strength and a random generator."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy import fft, ndimage
from segmenter import Voxels


@dataclass(frozen=True)
class Scan:
    """Its axes run right, forwards and up."""

    voxels: Voxels
    affine: Voxels
    # What mixel found in the unspoilt scan.
    brain: Voxels
    white: float = 1
    # To be passed with --mask.
    mask: Voxels | None = None
    # FreeSurfer's codes, and the intensities of CSF and GM.
    structures: Voxels | None = None
    fluid: float = 0
    grey: float = 1

    @property
    def spacing(self) -> Voxels:
        return np.asarray(np.linalg.norm(self.affine[:3, :3], axis=0))

    def showing(self, voxels: Voxels) -> "Scan":
        """A scan is stripped after the scanner has spoilt it, so its background stays empty."""
        stripped = np.count_nonzero(self.voxels) < 1.2 * np.count_nonzero(self.brain)
        return replace(self, voxels=np.where(self.voxels != 0, voxels, 0) if stripped else voxels)

    def distance_from(self, voxel: Voxels) -> Voxels:
        axes = np.ogrid[tuple(slice(size) for size in self.voxels.shape)]
        return np.asarray(np.sqrt(sum(((at - v) * mm) ** 2 for at, v, mm in zip(axes, voxel, self.spacing))))

    def surface_voxel(self, random: Generator) -> Voxels:
        return np.asarray(random.choice(np.argwhere(self.brain & ~ndimage.binary_erosion(self.brain))))


def coarsened(scan: Scan, factors: Voxels) -> Scan:
    cells = scan.voxels.shape // factors

    def means(voxels: Voxels) -> Voxels:
        whole = voxels[tuple(slice(size) for size in cells * factors)]
        return np.asarray(whole.reshape(np.column_stack([cells, factors]).ravel()).mean(axis=(1, 3, 5)))

    to_voxel = np.diag([*factors, 1.0])
    to_voxel[:3, 3] = (factors - 1) / 2
    return Scan(means(scan.voxels), scan.affine @ to_voxel, means(scan.brain) > 0.5, scan.white)


def noise(scan: Scan, share: float, random: Generator) -> Scan:
    real, imaginary = share * scan.white * random.standard_normal((2, *scan.voxels.shape), np.float32)
    return scan.showing(np.hypot(scan.voxels + real, imaginary))


def blur(scan: Scan, sd_mm: float, _: Generator) -> Scan:
    return scan.showing(ndimage.gaussian_filter(scan.voxels, sd_mm / scan.spacing))


def thick_slices(scan: Scan, mm: float, random: Generator) -> Scan:
    return coarsened(
        scan, np.where(np.arange(3) == random.integers(3), np.ceil(mm / scan.spacing - 0.1), 1).astype(int)
    )


def motion(scan: Scan, mm: float, random: Generator) -> Scan:
    """The head lies elsewhere during a third of the phase-encoding steps."""
    spectrum = fft.fftn(scan.voxels)
    x, y, z = (fft.fftfreq(size, step) for size, step in zip(scan.voxels.shape, scan.spacing))
    for line in np.flatnonzero((random.random(len(y)) < 1 / 3) & (np.abs(y) > 0.01)):
        shift = random.normal(0, mm, 3)
        spectrum[:, line] *= np.exp(2j * np.pi * (x[:, None] * shift[0] + y[line] * shift[1] + z * shift[2]))
    return scan.showing(np.abs(fft.ifftn(spectrum)))


def ghost(scan: Scan, share: float, random: Generator) -> Scan:
    axis = random.integers(2)
    return scan.showing(scan.voxels + share * np.roll(scan.voxels, scan.voxels.shape[axis] // 2, axis))


def spike(scan: Scan, share: float, random: Generator) -> Scan:
    """One false sample of k-space lays stripes over the image."""
    axes = np.ogrid[tuple(slice(size) for size in scan.voxels.shape)]
    phase = sum(at * mm * random.uniform(0.2, 0.6) for at, mm in zip(axes, scan.spacing))
    return scan.showing(np.abs(scan.voxels + share * scan.white * np.exp(1j * phase)))


def striped_slices(scan: Scan, share: float, _: Generator) -> Scan:
    return scan.showing(scan.voxels * (1 - share * (np.arange(scan.voxels.shape[2]) % 2)))


def damaged_slices(scan: Scan, count: float, random: Generator) -> Scan:
    """Some slices through the brain are blank, dark, noisy, or out of place within their plane."""
    axis, damage = random.integers(3), random.integers(4)
    voxels = np.moveaxis(scan.voxels.copy(), axis, 0)
    low, high = np.percentile(np.nonzero(scan.brain)[axis], (10, 90)).astype(int)
    first = random.integers(low, high - count)
    run = np.arange(first, first + int(count))
    for k in run if random.random() < 0.5 else random.choice(np.arange(low, high), int(count), replace=False):
        static = random.uniform(0, 1.5 * scan.white, voxels[k].shape)
        voxels[k] = (0 * voxels[k], 0.6 * voxels[k], static, np.roll(voxels[k], 12, 0))[damage]
    return scan.showing(np.moveaxis(voxels, 0, axis))


def saturation(scan: Scan, ceiling: float, _: Generator) -> Scan:
    return scan.showing(np.minimum(scan.voxels, ceiling * scan.white))


def shading(scan: Scan, gain: float, random: Generator) -> Scan:
    """Four small coils lie close to the brain."""
    nearness = sum(np.exp(-((scan.distance_from(scan.surface_voxel(random)) / 45) ** 2)) for _ in range(4))
    return scan.showing(scan.voxels * gain ** np.minimum(nearness, 1.2))


def dropout(scan: Scan, radius_mm: float, random: Generator) -> Scan:
    """As around metal."""
    distance = scan.distance_from(scan.surface_voxel(random))
    return scan.showing(scan.voxels * (1 - 0.95 * np.exp(-((distance / radius_mm) ** 4))))


def cut_off(scan: Scan, mm: float, random: Generator) -> Scan:
    axis = random.integers(3)
    end = np.nonzero(scan.brain)[axis].max() - round(mm / scan.spacing[axis])
    return replace(scan, voxels=scan.voxels.take(range(end), axis))


PARTS = {
    "hippocampus": ((17,), (53,)),
    "thalamus": ((10,), (49,)),
    "cerebellum": ((7, 8, 15, 46, 47), (7, 8), (7, 8, 15, 16, 46, 47)),
}


def missing_part(scan: Scan, part: str, random: Generator) -> Scan:
    """A structure, or a piece of a lobe, is 0 or NaN, as a tool that strips or defaces may leave it."""
    assert scan.structures is not None
    if part in PARTS:
        gone = np.isin(scan.structures, PARTS[part][random.integers(len(PARTS[part]))])
    else:
        gone = scan.distance_from(scan.surface_voxel(random)) < 35
    return replace(scan, voxels=np.where(gone, random.choice((0, np.nan)), scan.voxels))


def lumpy_distance(scan: Scan, centre: Voxels, random: Generator) -> Voxels:
    waves = ndimage.gaussian_filter(random.standard_normal(np.array(scan.voxels.shape) // 4 + 1, np.float32), 2)
    lumps = ndimage.zoom(waves / waves.std(), 4, order=1)[tuple(slice(size) for size in scan.voxels.shape)]
    return np.asarray(scan.distance_from(centre) * np.exp(0.12 * lumps))


def painted(scan: Scan, region: Voxels, level: Voxels | float, random: Generator) -> Scan:
    share = ndimage.gaussian_filter((region & scan.brain).astype(np.float32), 0.8 / scan.spacing)
    tissue = np.abs(level + 0.03 * scan.white * random.standard_normal(region.shape, np.float32))
    return scan.showing(scan.voxels + share * (tissue - scan.voxels))


def glioma(scan: Scan, radius_mm: float, random: Generator) -> Scan:
    """In a T1, it is about as dark as GM. Half have a necrotic centre, in a rim that enhances."""
    assert scan.structures is not None
    centre = random.choice(np.argwhere(ndimage.binary_erosion(np.isin(scan.structures, (2, 41)), iterations=3)))
    depth = lumpy_distance(scan, centre, random) / radius_mm
    level = np.full(depth.shape, scan.grey + random.uniform(-0.3, 0.1) * (scan.grey - scan.fluid), np.float32)
    if random.random() < 0.5:
        level = np.select([depth < 0.5, depth < 0.7], [(scan.fluid + scan.grey) / 2, 1.4 * scan.white], level)
    return painted(scan, depth < 1, level, random)


def infarct(scan: Scan, radius_mm: float, random: Generator) -> Scan:
    """It reaches in from the surface. A recent one is a little darker than GM, and an old one as dark as CSF."""
    assert scan.structures is not None
    cortex = np.isin(scan.structures, (3, 42)) & ~ndimage.binary_erosion(scan.brain, iterations=8)
    region = lumpy_distance(scan, random.choice(np.argwhere(cortex)), random) < radius_mm
    return painted(scan, region, scan.fluid + random.choice((0.1, 0.7)) * (scan.grey - scan.fluid), random)


def voxel_size(scan: Scan, factor: float, _: Generator) -> Scan:
    return replace(scan, affine=scan.affine @ np.diag([factor, factor, factor, 1]))


def tight_mask(scan: Scan, mm: float, _: Generator) -> Scan:
    return replace(scan, mask=ndimage.distance_transform_edt(scan.brain, scan.spacing) > mm + 0.01)


def loose_mask(scan: Scan, mm: float, _: Generator) -> Scan:
    return replace(scan, mask=ndimage.distance_transform_edt(~scan.brain, scan.spacing) < mm + 0.01)


def shifted_mask(scan: Scan, mm: float, random: Generator) -> Scan:
    axis = random.integers(3)
    return replace(scan, mask=np.roll(scan.brain, round(mm / scan.spacing[axis]), axis))
