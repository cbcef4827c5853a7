"""A box of voxels to paint on, with the random numbers and the filters that painting needs."""

from collections.abc import Sequence

import numpy as np
import torch
from classes import MATERIALS
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn import functional


class Canvas:
    def __init__(self, shape: tuple[int, int, int], voxel_mm: float, device: torch.device) -> None:
        self.shape, self.voxel_mm, self.device = shape, voxel_mm, device
        axes = [(torch.arange(n, device=device) - (n - 1) / 2) * voxel_mm for n in shape]
        # Each voxel's place in mm from the centre of the box: [axis][x][y][z].
        self.places = torch.stack(torch.meshgrid(*axes, indexing="ij"))
        self.rng = np.random.default_rng()
        self.tables: dict[tuple[str, ...], Tensor] = {}

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def uniform(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    def tensor(self, values: ArrayLike) -> Tensor:
        return torch.from_numpy(np.array(values, np.float32)).to(self.device, non_blocking=True)

    def is_any(self, materials: Tensor, *names: str) -> Tensor:
        if names not in self.tables:
            self.tables[names] = torch.tensor([material.name in names for material in MATERIALS], device=self.device)
        return self.tables[names][materials]

    def transformed(self, affine: ArrayLike, places: Tensor) -> Tensor:
        rows = self.tensor(affine)[:3]
        return torch.addmm(rows[:, 3:], rows[:, :3], places.flatten(1)).view_as(places)

    def noise(self, wavelength_mm: float, channels: int = 0) -> Tensor:
        """Smooth noise with a standard deviation of about 0.55, in that many channels or else without any."""
        knots = [max(2, round(n * self.voxel_mm / wavelength_mm) + 1) for n in self.shape]
        values = torch.randn(1, max(channels, 1), *knots, device=self.device)
        values = functional.interpolate(values, self.shape, mode="trilinear")[0]
        return values if channels else values[0]

    def blurred(self, image: Tensor, weight: float = 0.25) -> Tensor:
        """With each neighbour along each axis at that weight. A negative one sharpens."""
        for axis in range(3):
            image = torch.lerp(image, (image.roll(1, axis) + image.roll(-1, axis)) / 2, 2 * weight)
        return image

    def spread(self, mask: Tensor, width_mm: float) -> Tensor:
        """The share of a neighbourhood of about that width that the mask fills."""
        share = functional.avg_pool3d(mask.float()[None, None], 2)
        reach = max(1, round(width_mm / (4 * self.voxel_mm)))
        for kernel in np.eye(3, dtype=int) * 2 * reach + 1:
            share = functional.avg_pool3d(share, kernel.tolist(), 1, (kernel // 2).tolist())
        return functional.interpolate(share, self.shape, mode="trilinear")[0, 0]

    def sampled(self, image: Tensor, places: Tensor) -> Tensor:
        grid = places.movedim(0, -1) * self.tensor(2 / (np.array(self.shape) * self.voxel_mm))
        return functional.grid_sample(image[None, None], grid.flip(-1)[None], "bilinear", "border", False)[0, 0]

    def along(self, direction: Sequence[float] | np.ndarray) -> Tensor:
        return torch.tensordot(self.tensor(direction), self.places, 1)


def nearest(volume: Tensor, places: Tensor) -> Tensor:
    """The volume's voxels at those places, and 0 beyond it."""
    at = places.round().int()
    inside = at[0] >= 0
    index = torch.zeros_like(at[0])
    for axis, size in enumerate(volume.shape):
        inside = inside & (at[axis] >= 0) & (at[axis] < size)
        index = index * size + at[axis]
    return volume.view(-1)[index * inside] * inside
