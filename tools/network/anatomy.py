"""Makes a new head from a label map: warped, perhaps atrophied, with lesions or a mass."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from canvas import Canvas, nearest
from classes import BRAIN, CAVITY, NUMBER
from numpy.typing import NDArray
from torch import Tensor

WHITE = ("white_matter", "lining", "claustrum", "aged_white_matter", "cerebellar_white_matter", "stem", "ventral_dc")
# The middle of the brain in MNI coordinates.
MIDDLE = np.array([0, -17, 5])


@dataclass
class Head:
    materials: Tensor
    # Each voxel's MNI coordinates, by the affine alone: [axis][x][y][z].
    in_mni: Tensor
    # The share of each voxel that is a white-matter lesion.
    lesions: Tensor | None = None
    # 0 at the centre of a mass and 1 at its edge.
    in_mass: Tensor | None = None


class Population:
    def __init__(self, packed: Path, device: torch.device) -> None:
        with np.load(packed) as stored:
            self.heads = torch.from_numpy(stored["heads"]).to(device)
            self.lesions = torch.from_numpy(stored["lesions"]).to(device)
            self.to_heads, self.to_lesions = stored["to_heads"], stored["to_lesions"]
            self.patients = int(stored["patients"])

    def head(self, canvas: Canvas, to_mni: NDArray[np.float64]) -> Head:
        """`to_mni` takes the canvas's places to MNI coordinates."""
        number = canvas.rng.integers(len(self.heads))
        in_mni = canvas.transformed(to_mni, canvas.places)
        warp = canvas.noise(30, 3) * canvas.uniform(0, 4.5) + canvas.noise(9, 3) * canvas.uniform(0, 1.4)
        warped, in_mass = in_mni + warp, None

        def materials_at(places: Tensor) -> Tensor:
            return nearest(self.heads[number], canvas.transformed(self.to_heads[number], places)).int()

        materials = materials_at(warped)
        of_brain = warped
        if canvas.chance(0.5):
            of_brain = atrophied(canvas, of_brain)
        if canvas.chance(0.12):
            of_brain, in_mass = around_mass(canvas, of_brain)
        if of_brain is not warped:
            materials = moved_in_skull(canvas, materials, materials_at(of_brain))
        head = Head(materials, in_mni, in_mass=in_mass)
        if canvas.chance(0.65):
            head.lesions = self.lesions_in(canvas, materials, of_brain)
        return head

    def lesions_in(self, canvas: Canvas, materials: Tensor, in_mni: Tensor) -> Tensor:
        """Those of patients with multiple sclerosis, spots, bands along the ventricles, or the map's own of old age."""
        marked = torch.zeros_like(materials, dtype=torch.bool)
        if canvas.chance(0.65):
            nudge = np.diag([canvas.rng.choice((-1, 1)), 1, 1, 1]) * np.append(canvas.rng.normal(1, 0.05, 3), 1)
            nudge[:3, 3] = canvas.rng.normal(0, canvas.uniform(1, 7), 3)
            # One bit for each patient.
            patients = int(
                np.bitwise_or.reduce(1 << canvas.rng.integers(self.patients, size=canvas.rng.integers(1, 4)))
            )
            marked |= nearest(self.lesions, canvas.transformed(self.to_lesions @ nudge, in_mni)) & patients != 0
        patches = canvas.noise(35)
        if canvas.chance(0.7):
            marked |= canvas.noise(canvas.uniform(3.5, 8)) + 0.3 * patches > canvas.uniform(1.15, 1.9)
        if canvas.chance(0.3):
            ventricles = canvas.is_any(materials, "lateral_ventricle", "temporal_horn", "choroid")
            near = canvas.spread(ventricles, canvas.uniform(6, 22)).sqrt() * (in_mni[0].abs() > 7)
            marked |= (near > 0.1) & (near + 0.5 * patches + 0.2 * canvas.noise(6) > canvas.uniform(0.4, 0.9))
        if canvas.chance(0.2):
            aged = canvas.is_any(materials, "aged_white_matter")
            marked |= canvas.spread(aged, 4) + 0.1 * canvas.noise(6) > canvas.uniform(0.15, 0.4)
        return (1.6 * canvas.blurred(marked.float(), canvas.uniform(0.1, 0.3))).clamp(max=1) * canvas.is_any(
            materials, *WHITE
        )


def atrophied(canvas: Canvas, places: Tensor) -> Tensor:
    """Where each voxel of the brain comes from when it shrinks, or swells a little."""
    middle = canvas.tensor(MIDDLE).view(3, 1, 1, 1)
    weight = (places[2] / 35 + canvas.uniform(0.3, 1.5) + canvas.uniform(0, 0.6) * canvas.noise(70)).clamp(0, 1.2)
    return middle + (places - middle) * (1 + canvas.uniform(-0.04, 0.1) * weight)


def around_mass(canvas: Canvas, places: Tensor) -> tuple[Tensor, Tensor]:
    """Pushes the brain aside from a lumpy ball. Also returns Head.in_mass."""
    direction = canvas.rng.normal(size=3)
    centre = MIDDLE + direction / np.linalg.norm(direction) * canvas.uniform(0.3, 1) * np.array([60, 75, 55])
    offset = places - canvas.tensor(centre).view(3, 1, 1, 1)
    radius = canvas.uniform(8, 36)
    in_mass = offset.norm(dim=0) / radius * torch.exp(0.3 * canvas.noise(radius))
    return places - offset * canvas.uniform(-0.1, 0.6) * torch.exp(-0.5 * in_mass.square()), in_mass


def moved_in_skull(canvas: Canvas, before: Tensor, after: Tensor) -> Tensor:
    """The skull stays, and CSF fills the room that the brain leaves. The membranes mostly stay too."""
    membranes = ("sinus", "outer_dura")
    carried = membranes if canvas.chance(0.35) else ()
    movable = [name for name in CAVITY if name in carried or name not in membranes]
    inner = torch.where(canvas.is_any(after, *BRAIN, *carried, "pial_csf", "falx", "chiasm"), after, NUMBER["csf"])
    return torch.where(canvas.is_any(before, *movable), inner, before)
