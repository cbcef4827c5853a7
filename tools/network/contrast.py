"""Gives each voxel of a head its ideal intensity, in a random sequence, and the class that the network should answer."""

from dataclasses import dataclass

import numpy as np
import torch
from anatomy import WHITE, Head
from canvas import Canvas
from classes import BRAIN, CAVITY, CLASSES, MATERIALS, NUMBER
from numpy.typing import NDArray
from torch import Tensor


@dataclass(frozen=True)
class Weighting:
    name: str
    share: float
    # The ranges of CSF, GM and a lesion, over WM.
    csf: tuple[float, float]
    gm: tuple[float, float]
    lesion: tuple[float, float]


WEIGHTINGS = (
    Weighting("t1", 0.35, (0.05, 0.4), (0.5, 0.8), (0.45, 0.8)),
    Weighting("t1", 0.11, (0.25, 0.6), (0.76, 0.93), (0.55, 0.86)),
    Weighting("flair", 0.34, (0.05, 0.7), (1.03, 1.4), (1.35, 2.0)),
    Weighting("t2", 0.11, (2.0, 4.0), (1.2, 1.7), (1.5, 2.5)),
    Weighting("pd", 0.05, (0.85, 1.5), (1.1, 1.35), (1.25, 1.6)),
    Weighting("any", 0.04, (0.05, 3.0), (0.4, 2.0), (0.3, 2.5)),
)
TARGETS = [CLASSES.index(material.target) for material in MATERIALS]
# The ranges of the other materials, over the brighter of GM and WM.
OUTER_LEVELS = {
    "air": (0, 0.02),
    "bone": (0, 0.22),
    "marrow": (0.1, 1.5),
    "skin": (0.3, 1.8),
    "soft_tissue": (0.2, 0.9),
    "eye_muscle": (0.2, 0.9),
    "mucosa": (0.1, 1.4),
    "artery": (0, 1.6),
    "sinus": (0, 1.0),
    "vein": (0, 1.0),
    "falx": (0.15, 0.9),
    "outer_dura": (0.05, 0.9),
}
ENHANCING = ("falx", "outer_dura", "sinus", "vein", "artery", "choroid", "horn_choroid", "mucosa", "eye_muscle")


class Painting:
    """Intensities are relative to WM's."""

    def __init__(self, canvas: Canvas, head: Head) -> None:
        self.canvas, self.head = canvas, head
        self.weighting = WEIGHTINGS[canvas.rng.choice(len(WEIGHTINGS), p=[each.share for each in WEIGHTINGS])]
        self.csf, self.gm = canvas.uniform(*self.weighting.csf), canvas.uniform(*self.weighting.gm)
        self.brightest = max(self.gm, 1)
        self.enhanced = self.weighting.name == "t1" and canvas.chance(0.2)
        self.pial_grey = canvas.uniform(0, 1) if canvas.chance(0.6) else 0
        self.levels = self.levels_of_materials()
        self.image = canvas.tensor(self.levels)[head.materials]
        self.target = canvas.tensor(TARGETS).long()[head.materials]
        self.fine, self.coarse = canvas.noise(canvas.uniform(2.5, 5)), canvas.noise(canvas.uniform(15, 35))
        self.vary_brain()
        self.vary_surroundings()
        if self.weighting.name in ("flair", "t2", "pd"):
            self.add_normal_hyperintensities()
        if head.lesions is not None:
            self.add_lesions(head.lesions)
        if head.in_mass is not None:
            self.add_mass(head.in_mass)

    def is_any(self, *names: str) -> Tensor:
        return self.canvas.is_any(self.head.materials, *names)

    def levels_of_materials(self) -> NDArray[np.float64]:
        canvas, levels = self.canvas, np.zeros(len(MATERIALS))
        for number, material in enumerate(MATERIALS):
            if material.shade is None:
                levels[number] = canvas.uniform(*OUTER_LEVELS[material.name]) * self.brightest
            else:
                shade = canvas.rng.normal(material.shade, material.spread)
                levels[number] = self.gm + shade * (1 - self.gm if shade > 0 else self.gm - self.csf)
        if self.weighting.name in ("flair", "t2"):
            # Iron darkens these, and the limbic cortex is brighter than the rest.
            for name, iron in (("pallidum", 0.4), ("putamen", 0.2), ("ventral_dc", 0.1)):
                levels[NUMBER[name]] *= 1 - canvas.uniform(0, iron)
            levels[[NUMBER["hippocampus"], NUMBER["amygdala"]]] *= canvas.uniform(1, 1.2)
        if self.weighting.name == "flair":
            levels[[NUMBER["choroid"], NUMBER["horn_choroid"]]] = canvas.uniform(0.5, 1.3) * self.gm
        if canvas.chance(0.1):
            levels[NUMBER["bone"]] = canvas.uniform(0, 0.7)
        if canvas.chance(0.15):
            levels[NUMBER["marrow"]] = levels[NUMBER["bone"]]
        for name in ("falx", "outer_dura", "sinus"):
            if canvas.chance(0.25):
                levels[NUMBER[name]] = self.csf
        if self.enhanced:
            levels[[NUMBER[name] for name in ENHANCING]] = canvas.rng.uniform(0.8, 2.3, len(ENHANCING))
        return levels.clip(0)

    def vary_brain(self) -> None:
        canvas, gap = self.canvas, abs(1 - self.gm)
        # In the young, the banks of a sulcus touch.
        if self.pial_grey > 0:
            pial, grey = self.is_any("pial_csf"), (self.pial_grey + 0.4 * self.coarse + 0.2 * self.fine).clamp(0, 1)
            self.image = torch.where(pial, self.csf + grey * (self.gm - self.csf), self.image)
            cerebellar = canvas.spread(self.is_any("cerebellar_cortex"), 4) > canvas.spread(self.is_any("cortex"), 4)
            cortex = torch.where(cerebellar, CLASSES.index("cerebellar_cortex"), CLASSES.index("cortex"))
            self.target = torch.where(pial & (grey > 0.6), cortex, self.target)
        # The thalamus and its neighbours fade into white matter rather than end at an edge.
        soft = canvas.blurred(canvas.blurred(self.image))
        fading = canvas.spread(self.is_any("thalamus", "pallidum", "ventral_dc"), 4) > 0.05
        solid = (
            canvas.spread(self.is_any("csf", "pial_csf", "lateral_ventricle", "third_ventricle", "choroid"), 4) < 0.02
        )
        self.image = torch.where(fading & solid, soft, self.image)
        lateral = ((self.head.in_mni[0].abs() - 12) / 12).clamp(-1, 1)
        self.image = self.image + self.is_any("thalamus") * lateral * (canvas.uniform(0, 0.4) * (1 - self.gm))
        mottled = self.is_any("thalamus", "ventral_dc", "stem", "cerebellar_cortex", "hippocampus", "pallidum")
        texture = self.fine * torch.where(mottled, canvas.uniform(0, 0.45), canvas.uniform(0, 0.15))
        self.image = self.image + self.is_any(*BRAIN) * gap * (texture + self.coarse * canvas.uniform(0, 0.3))
        if canvas.chance(0.3):
            spaces = self.is_any("white_matter") & (canvas.noise(2) > canvas.uniform(1.4, 2))
            self.image = torch.where(spaces, (self.csf + 1) / 2, self.image)

    def vary_surroundings(self) -> None:
        canvas = self.canvas
        patches = canvas.noise(canvas.uniform(5, 14))
        # The maps do not part fat from muscle. It lies under the skin, in the orbits and between the muscles.
        near_fat = canvas.spread(self.is_any("skin", "eye", "eye_muscle", "optic_nerve"), 6)
        fat = self.is_any("soft_tissue") & (patches + canvas.uniform(0, 5) * near_fat > canvas.uniform(0.2, 0.9))
        self.image = torch.where(fat, canvas.uniform(0.3, 2.4) * self.brightest, self.image)
        outer = ~self.is_any(*BRAIN, "csf", "pial_csf", "spinal_csf", "cord", "eye")
        rough = (
            self.fine * canvas.uniform(0, 0.5) + patches * canvas.uniform(0, 0.4) + self.coarse * canvas.uniform(0, 0.5)
        )
        self.image = self.image * torch.exp(rough * outer)
        fluid = self.is_any("csf", "pial_csf")
        dura = self.is_any("falx", "outer_dura") & (canvas.noise(20) > canvas.uniform(0, 1.2))
        self.image, self.target = torch.where(dura, self.csf, self.image), torch.where(dura, 1, self.target)
        if self.enhanced or canvas.chance(0.5):
            # Two surfaces meet in a winding line.
            vessels = fluid & (
                patches.abs() + canvas.noise(12).abs() < canvas.uniform(0.05, 0.5 if self.enhanced else 0.25)
            )
            level = self.levels[NUMBER["vein"]] if self.enhanced else canvas.uniform(0, 1.3)
            self.image = torch.where(vessels, level, self.image)
        if self.weighting.name != "t1" and canvas.chance(0.4):
            # Flow brightens the narrow spaces in a FLAIR, and darkens them in a T2.
            narrow = self.is_any("third_ventricle", "fourth_ventricle", "spinal_csf") | (
                fluid & (self.head.in_mni[0].abs() < 18) & (self.head.in_mni[2] < -5)
            )
            self.image = torch.where(narrow & (patches > 0.1), canvas.uniform(0.3, 1.4) * self.gm, self.image)

    def add_normal_hyperintensities(self) -> None:
        """What is bright in healthy people: the ventricles' lining and caps, the septum, tracts and some cortex."""
        canvas, (x, y, _) = self.canvas, self.head.in_mni
        ventricles = canvas.spread(self.is_any("lateral_ventricle"), 6)
        lining = self.is_any("lining") * (canvas.uniform(0, 0.5) + 0.25 * self.coarse + 0.3 * (x.abs() < 5)).clamp(
            min=0
        )
        caps = (3 * ventricles).clamp(max=1) * ((y - 12) / 12).clamp(0, 1) * canvas.uniform(0, 0.5)
        diffuse = (canvas.noise(18) + 2 * canvas.spread(self.is_any("lateral_ventricle"), 30) - 0.3).clamp(0, 1)
        diffuse = diffuse * canvas.uniform(0, 0.2)
        white = self.is_any("white_matter", "lining", "aged_white_matter")
        medial = 1 - ((x.abs() - 8) / 8).clamp(0, 1)
        limbic = (medial * canvas.uniform(0, 0.25) + self.coarse.clamp(min=0) * canvas.uniform(0, 0.25)) * self.gm
        self.image = self.image + white * (torch.maximum(lining, caps) + diffuse) + self.is_any("cortex") * limbic

    def add_lesions(self, shares: Tensor) -> None:
        canvas = self.canvas
        level = canvas.uniform(*self.weighting.lesion)
        if self.weighting.name in ("flair", "t2", "pd"):
            level = max(level, self.gm * canvas.uniform(1.08, 1.3))
        # Lesions differ from each other, and a large one is plainer at its centre.
        strength = torch.exp(0.25 * canvas.noise(10)) * (0.9 + canvas.uniform(0, 0.4) * canvas.spread(shares > 0.5, 4))
        lesion = (1 + (level - 1) * strength).clamp(min=min(self.csf, 1))
        if self.weighting.name == "flair" and canvas.chance(0.2):
            lesion = torch.where(
                canvas.spread(shares > 0.5, 6) + 0.2 * self.fine > 0.95, canvas.uniform(0.4, 1), lesion
            )
        # Around lesions the white matter is often diffusely abnormal, which is not counted.
        halo = (canvas.uniform(1, 5) * canvas.spread(shares > 0.5, canvas.uniform(5, 18))).clamp(max=1)
        halo = halo * self.is_any(*WHITE) * (canvas.uniform(0, 0.42) + 0.1 * self.fine).clamp(min=0)
        self.image = torch.lerp(self.image, lesion, torch.maximum(shares, halo))

    def add_mass(self, in_mass: Tensor) -> None:
        """A tumour with its rim and its oedema, or the cavity that surgery or an infarct leaves."""
        canvas = self.canvas
        is_cavity = canvas.chance(0.3)
        core = (in_mass < 1) & (self.is_any(*BRAIN) if is_cavity else self.is_any(*CAVITY))
        watery = canvas.uniform(*self.weighting.lesion)
        oedema = self.is_any(*WHITE) & (in_mass + 0.3 * self.coarse < canvas.uniform(1, 1.7))
        level = self.csf if is_cavity else watery * canvas.uniform(0.7, 1.3)
        inside = level * torch.exp(canvas.noise(canvas.uniform(4, 12)) * canvas.uniform(0, 0.1 if is_cavity else 0.4))
        if not is_cavity and (self.enhanced or canvas.chance(0.3)):
            inside = torch.where(in_mass > canvas.uniform(0, 0.9), canvas.uniform(0.5, 2) * self.brightest, inside)
        self.image = torch.where(core, inside, torch.where(oedema, watery, self.image))
        self.target = torch.where(core | oedema, CLASSES.index("mass"), self.target)
