"""What each network is shown, and how its answer is scored. src/stages/ prepares real scans in the same way."""

import math
from collections import deque
from typing import Protocol

import numpy as np
import torch
from anatomy import MIDDLE, Population
from canvas import Canvas
from classes import CLASSES
from contrast import Painting
from networks import cells
from numpy.typing import NDArray
from scanner import object_without_brain, scan
from scipy.spatial.transform import Rotation
from torch import Tensor
from torch.nn import functional

# The labeller's box: its voxels, and their size in the MNI template, which is a tenth larger than a usual head.
BOX, BOX_VOXEL_MM = (160, 192, 160), 1.1
# The locator's voxels, and the unit of the MNI coordinates that it answers.
OVERVIEW_MM, COORDINATE_MM = 4, 64
# Boxes like those that mixel puts around a brain, a head, and a head with its neck.
OVERVIEW_SHAPES = ((80, 56, 48), (80, 64, 56), (80, 72, 72))


class Task(Protocol):
    canvas: Canvas

    def batch(self) -> tuple[Tensor, Tensor]: ...

    def loss(self, logits: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and some figures for the log."""
        ...


def pose(canvas: Canvas, turn: Rotation, scales: NDArray[np.float64], shift_mm: float) -> NDArray[np.float64]:
    """From the canvas to MNI coordinates, mirrored half of the time."""
    affine = np.eye(4)
    mirror = np.diag([canvas.rng.choice((-1, 1)), 1, 1])
    affine[:3, :3] = mirror @ (np.diag(scales) + canvas.rng.normal(0, 0.015, (3, 3))) @ turn.as_matrix()
    affine[:3, 3] = MIDDLE + canvas.rng.normal(0, shift_mm, 3)
    return affine


def pooled(volume: Tensor, size: int) -> Tensor:
    return functional.avg_pool3d(volume.float()[None], size)[0]


class Labelling:
    """A head about upright in the box, as the locator would place it, to each class's share of each 2 mm cell."""

    def __init__(self, population: Population, device: torch.device) -> None:
        self.population, self.canvas = population, Canvas(BOX, 1, device)
        self.recent: deque[tuple[Tensor, Tensor]] = deque(maxlen=40)

    def example(self) -> tuple[Tensor, Tensor]:
        canvas = self.canvas
        error = 2 if canvas.chance(0.15) else 1
        turn = Rotation.from_euler("xyz", canvas.rng.normal(0, (5, 3, 3)) * error, degrees=True)
        scales = BOX_VOXEL_MM * np.exp(canvas.rng.normal(0, 0.03 * error) + canvas.rng.normal(0, (0.03, 0.03, 0.045)))
        to_mni = pose(canvas, turn, scales, 2.5 * error)
        image, target = scan(canvas, Painting(canvas, self.population.head(canvas, to_mni)), to_mni)
        # Intensities are standardised by their mean and their mean deviation in the cavity, as the locator sees it.
        overview, inside = pooled(image, OVERVIEW_MM), pooled(target > 0, OVERVIEW_MM) > canvas.uniform(0.5, 0.99)
        mean = (overview * inside).sum() / (inside.sum() + 1e-3)
        deviation = ((overview - mean).abs() * inside).sum() / (inside.sum() + 1e-3) + 1e-3
        image = (image - mean) / (3 * deviation) * math.exp(canvas.rng.normal(0, 0.1)) + canvas.rng.normal(0, 0.06)
        return image.clamp(-3, 3), target.byte()

    def batch(self) -> tuple[Tensor, Tensor]:
        """Painting takes longer than learning, so each scan is shown a second time, later and mirrored."""
        self.recent.append(self.example())
        (image, target), (earlier, earlier_target) = self.recent[-1], self.recent[0]
        return torch.stack([image, earlier.flip(0)]), cells(torch.stack([target, earlier_target.flip(0)]))

    def loss(self, logits: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        shares = torch.zeros_like(logits, dtype=torch.float, memory_format=torch.contiguous_format)
        shares.scatter_add_(1, wanted.long(), torch.full_like(wanted, 1 / 8, dtype=torch.float))
        logs = logits.float().contiguous().log_softmax(1)
        found, axes = logs.exp(), (0, 2, 3, 4)
        dice = (2 * (found * shares).sum(axes) + 1) / ((found.square() + shares.square()).sum(axes) + 1)
        cavity = (found[:, 0] - shares[:, 0]).square().mean()
        # Lesions and masses are missing from many scans, where Dice means nothing. Their own cross-entropy also
        # counts a small lesion as much as that part of a large one.
        lesion = CLASSES.index("lesion")
        hits = shares[:, lesion:] * logs[:, lesion:] + (1 - shares[:, lesion:]) * torch.log1p(
            -0.9999 * found[:, lesion:]
        )
        lesions, masses = -hits.mean(axes)
        loss = -(shares * logs).sum(1).mean() + 1 - dice[:lesion].mean() + 3 * cavity + 25 * lesions + 2 * masses
        return loss, torch.cat([dice, 1000 * lesions[None]]).detach()


class Locating:
    """A head of any size and pose, to the cavity of its skull and the MNI coordinates |x|, y and z in it."""

    def __init__(self, population: Population, device: torch.device) -> None:
        self.population, self.canvas = population, Canvas((128, 128, 128), 2, device)
        self.recent: deque[Tensor] = deque(maxlen=64)

    def example(self) -> Tensor:
        """The image and the four answers, at the overview's resolution."""
        canvas = self.canvas
        turn = Rotation.from_euler("xyz", canvas.rng.normal(0, (16, 8, 8)), degrees=True)
        if canvas.chance(0.3):
            turn = Rotation.from_quat(canvas.rng.normal(size=4))
        size = canvas.uniform(0.62, 0.85) if canvas.chance(0.2) else canvas.uniform(0.83, 1.06)
        to_mni = pose(canvas, turn, np.exp(canvas.rng.normal(0, 0.05, 3)) / size, 15)
        head = self.population.head(canvas, to_mni)
        image, target = scan(canvas, Painting(canvas, head), to_mni)
        if canvas.chance(0.07):
            image, target = object_without_brain(canvas), torch.zeros_like(target)
        elif canvas.chance(0.15):
            # The maps end at the neck, so shoulders are made up.
            below = head.in_mni[2] + 15 * canvas.noise(60) < canvas.uniform(-160, -100)
            image = torch.where(below, object_without_brain(canvas), image)
        image = pooled(image, 2)
        lit = image > image.mean()
        bright = (image.square() * lit).sum() / ((image * lit).sum() + 1e-6) + 1e-3
        image = (image / (bright * canvas.uniform(1.1, 2.6))).clamp(max=1)
        coordinates = (head.in_mni - canvas.tensor(MIDDLE).view(3, 1, 1, 1)) / COORDINATE_MM
        coordinates[0].abs_()
        return torch.cat([image[None], pooled(target > 0, 2)[None], functional.avg_pool3d(coordinates, 2)])

    def batch(self) -> tuple[Tensor, Tensor]:
        """Recent scans, most in another of the 48 orders and directions of their axes, which change no answer."""
        rng, views = self.canvas.rng, []
        self.recent.append(functional.pad(self.example(), (16,) * 6))
        shape = OVERVIEW_SHAPES[rng.integers(len(OVERVIEW_SHAPES))]
        for number in rng.integers(len(self.recent), size=10):
            x, y, z = (96 - np.array(shape)) // 2 + rng.integers(-6, 7, 3)
            turned = rng.random() < 0.65
            view = self.recent[number].permute(0, *(1 + rng.permutation(3))) if turned else self.recent[number]
            view = view[:, x : x + shape[0], y : y + shape[1], z : z + shape[2]]
            views.append(view.flip([axis for axis in ((1, 2, 3) if turned else (1,)) if rng.random() < 0.5]))
        stacked = torch.stack(views)
        return stacked[:, 0], functional.avg_pool3d(stacked[:, 1:], 2)

    def loss(self, logits: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        logits, inside = logits.float(), wanted[:, 0]
        cavity = functional.binary_cross_entropy_with_logits(logits[:, 0], inside)
        error = ((logits[:, 1:4] - wanted[:, 1:]).abs().mean(1) * inside).sum() / (inside.sum() + 1)
        return 5 * cavity + 2 * error, torch.stack([cavity, COORDINATE_MM * error]).detach()
