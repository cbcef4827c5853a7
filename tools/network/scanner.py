"""Turns an ideal image into a scan, as a scanner and the tools after it would leave it."""

import math
from collections.abc import Callable

import numpy as np
import torch
from anatomy import WHITE
from canvas import Canvas
from classes import BRAIN, CAVITY, CLASSES
from contrast import Painting
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

Filter = Callable[[Tensor], Tensor]


def slice_normal(canvas: Canvas, to_mni: NDArray[np.float64]) -> NDArray[np.float64]:
    """Mostly axial, and never quite along the brain's own axes."""
    in_mni = np.eye(3)[canvas.rng.choice(3, p=(0.15, 0.15, 0.7))] + canvas.rng.normal(0, (0.05, 0.15, 0.15))
    normal = np.linalg.solve(to_mni[:3, :3], in_mni)
    return normal / np.linalg.norm(normal)


def in_slices(canvas: Canvas, normal: NDArray[np.float64], spacing_mm: float) -> Filter:
    """Averages over slices, which may have gaps between them, and interpolates between those."""
    step = canvas.tensor(normal).view(3, 1, 1, 1)
    taps = min(5, math.ceil(spacing_mm / canvas.voxel_mm))
    offsets = ((np.arange(taps) + 0.5) / taps - 0.5) * spacing_mm * canvas.uniform(0.75, 1.1)
    height = canvas.along(normal) / spacing_mm + canvas.uniform(0, 1)
    rest, number = height % 1, height.floor().int()
    below = canvas.places - step * rest * spacing_mm
    # Slices that are acquired in turns differ in gain.
    gains = canvas.tensor(canvas.rng.normal(1, canvas.uniform(0, 0.08) * canvas.chance(0.2), 64))

    def sliced(image: Tensor) -> Tensor:
        mean = torch.stack([canvas.sampled(image, canvas.places + step * float(offset)) for offset in offsets]).mean(0)
        lower, upper = canvas.sampled(mean, below), canvas.sampled(mean, below + step * spacing_mm)
        return torch.lerp(lower * gains[number % 64], upper * gains[(number + 1) % 64], rest)

    return sliced


def in_large_voxels(canvas: Canvas, voxel_mm: float) -> Filter:
    size = [round(n * canvas.voxel_mm / max(voxel_mm, canvas.voxel_mm)) for n in canvas.shape]
    return lambda image: functional.interpolate(
        functional.adaptive_avg_pool3d(image[None, None], size), canvas.shape, mode="trilinear"
    )[0, 0]


def resolution_of(canvas: Canvas, painting: Painting, normal: NDArray[np.float64]) -> Filter | None:
    """None for a scan that is as fine as the canvas."""
    if canvas.chance(0.55 if painting.weighting.name in ("flair", "t2", "pd") else 0.3):
        return in_slices(canvas, normal, canvas.uniform(1.5, 5) if canvas.chance(0.6) else canvas.uniform(5, 8.5))
    return in_large_voxels(canvas, canvas.uniform(1.2, 3.5)) if canvas.chance(0.18) else None


def visible_classes(canvas: Canvas, painting: Painting, resolution: Filter | None) -> Tensor:
    """A lesion counts where the scan shows it, as it would for someone who outlines it there."""
    if painting.head.lesions is None:
        return painting.target
    shares = canvas.blurred(painting.head.lesions, 0.15)
    visible = (resolution(shares) if resolution else shares) > 0.55
    may_be = painting.is_any(*WHITE) & (painting.target != CLASSES.index("mass"))
    return torch.where(visible & may_be, CLASSES.index("lesion"), painting.target)


def kept_by_stripping(canvas: Canvas, painting: Painting) -> Tensor:
    """Tightly, along the skull, or loosely and with pieces of the neck and the skull base left on."""
    core = painting.is_any(*(BRAIN if canvas.chance(0.6) else CAVITY))
    near = canvas.spread(core, float(canvas.rng.choice((4, 8, 12, 20), p=(0.35, 0.35, 0.2, 0.1))))
    kept = near > canvas.uniform(0.15, 0.55) + 0.15 * canvas.noise(30)
    if canvas.chance(0.8):
        kept |= core
    if canvas.chance(0.25):
        low = (-painting.head.in_mni[2] / 60).clamp(-0.3, 0.7)
        kept |= (canvas.spread(core, 40) > 0.03) & (canvas.noise(35) + low > canvas.uniform(0.4, 1))
    return kept


def acquired(canvas: Canvas, painting: Painting, resolution: Filter | None) -> Tensor:
    image = painting.image
    is_ratio = painting.weighting.name == "t1" and canvas.chance(0.06)
    if not is_ratio:
        image = image * torch.exp(
            canvas.noise(60) * canvas.uniform(0, 0.35) + canvas.noise(150) * canvas.uniform(0, 0.4)
        )
    image = canvas.blurred(image, canvas.uniform(0.03, 0.27) / canvas.voxel_mm**2)
    if canvas.chance(0.08):
        image = canvas.blurred(canvas.blurred(image), canvas.uniform(0, 0.25))
    if canvas.chance(0.15):
        # Motion leaves ghosts along one axis.
        axis, shift = int(canvas.rng.integers(3)), int(canvas.rng.integers(3, 40) / canvas.voxel_mm)
        sharp = image - canvas.blurred(canvas.blurred(image)) * canvas.uniform(0.5, 1)
        image = image + (sharp.roll(shift, axis) - sharp.roll(-shift - 1, axis)) * canvas.uniform(0, 0.35)
    deviation = canvas.uniform(0.05, 0.3) ** 2 * painting.brightest / canvas.voxel_mm
    noise = canvas.noise(canvas.uniform(1, 1.6) * canvas.voxel_mm, 2) * 1.5 * deviation
    image = torch.hypot(image + noise[0], noise[1])
    if is_ratio:
        # Where MP2RAGE has no signal, it takes any value.
        image = torch.where(painting.is_any("air", "bone"), torch.rand_like(image) * canvas.uniform(1, 1.3), image)
    if resolution:
        image = (
            resolution(image) + canvas.noise(canvas.uniform(1, 2.5) * canvas.voxel_mm) * canvas.uniform(0, 0.06)
        ).abs()
    image = image ** math.exp(canvas.rng.normal(0, 0.12))
    if canvas.chance(0.1):
        image = image.clamp(max=canvas.uniform(1.1, 1.6) * painting.brightest)
    return image


def scan(canvas: Canvas, painting: Painting, to_mni: NDArray[np.float64]) -> tuple[Tensor, Tensor]:
    """The image, whose darkest possible value is 0, and the classes that it shows."""
    normal = slice_normal(canvas, to_mni)
    resolution = resolution_of(canvas, painting, normal)
    image, target = acquired(canvas, painting, resolution), visible_classes(canvas, painting, resolution)
    if canvas.chance(0.36):
        kept = kept_by_stripping(canvas, painting)
        # In a z-scored brain, the background has the brain's mean.
        background = canvas.uniform(0.7, 1.1) * (1 + painting.gm) / 2 if canvas.chance(0.1) else 0
        edge = canvas.blurred(kept.float()) if canvas.chance(0.25) else kept.float()
        image, target = background + (image - background) * edge, target * kept
    elif canvas.chance(0.07):
        # In a signed image, no signal lies midway.
        image = torch.where(painting.is_any("air", "bone"), image + canvas.uniform(0.3, 0.7), image)
    elif canvas.chance(0.2):
        image = image * (canvas.spread(~painting.is_any("air"), 8) > 0.05)
    if canvas.chance(0.3):
        middle = np.linalg.solve(to_mni, [0, -17, 8, 1])[:3] @ normal + canvas.rng.normal(0, 10)
        seen = (canvas.along(normal) - middle).abs() < (
            canvas.uniform(52, 85) if canvas.chance(0.85) else canvas.uniform(15, 52)
        )
        image, target = image * seen, target * seen
    return image, target


def object_without_brain(canvas: Canvas) -> Tensor:
    """Shells and blobs, as in a test object or another part of the body."""
    radii = canvas.tensor(canvas.rng.uniform(40, 130) * canvas.rng.uniform(0.7, 1.3, 3)).view(3, 1, 1, 1)
    depth = (canvas.places / radii).norm(p=canvas.uniform(2, 5), dim=0) + canvas.noise(50) * canvas.uniform(0, 0.3)
    parts = depth * canvas.uniform(0, 6) + canvas.noise(canvas.uniform(8, 50)) * canvas.uniform(0, 3) * canvas.chance(
        0.7
    )
    image = canvas.tensor(canvas.rng.uniform(0, 1.5, 8))[parts.floor().long() % 8] * (depth < 1)
    return (canvas.blurred(image) + torch.randn_like(image) * canvas.uniform(0, 0.1) * canvas.chance(0.7)).abs()
