"""Scores on real scans, against experts' labels or another image of the same head."""

import csv
import math
from dataclasses import dataclass, field
from pathlib import Path

import nibabel
import numpy as np
from segmenter import Segmenter, Voxels, dice, load
from simulate import atrophied, moved, with_structure_shrunk

# FreeSurfer's codes, left and right.
STRUCTURES = {
    "Ventricle": (4, 43),
    "Thalamus": (10, 49),
    "Caudate": (11, 50),
    "Putamen": (12, 51),
    "Pallidum": (13, 52),
    "Hippocampus": (17, 53),
    "Amygdala": (18, 54),
    "Stem": (16,),
}
# Volumes are compared for these too.
MEASURED = STRUCTURES | {"Temporal horn": (5, 44), "Third ventricle": (14,), "Fourth ventricle": (15,)}
# The labels that are plainly one tissue.
CSF = (4, 43, 5, 44, 14, 15)
GM = (3, 42, 8, 47, 10, 49, 11, 50, 12, 51, 17, 53, 18, 54, 26, 58)
WM = (2, 41, 7, 46)
RESCANNED = [
    f"{side}-{name}" for name in ("Thalamus", "Caudate", "Putamen", "Hippocampus") for side in ("Left", "Right")
]


@dataclass
class AnatomyScore:
    gm: float
    wm: float
    # The shares of thalamus and putamen that are labelled GM, and of the ventricles that are labelled CSF.
    nuclei_as_gm: float
    ventricles_as_csf: float
    # The rest needs the atlas.
    structures: list[float] = field(default_factory=lambda: [math.nan] * len(STRUCTURES))
    volumes_ml: list[float] = field(default_factory=lambda: [math.nan] * len(RESCANNED))
    lesions_ml: float = math.nan
    # For each of MEASURED: its Dice, its volume in ml, and the experts' volume.
    measured: dict[str, tuple[float, float, float]] = field(default_factory=dict)

    @property
    def mean_structure(self) -> float:
        return float(np.mean(self.structures))


@dataclass
class LesionScore:
    labelled_gm: float
    dice: float = math.nan
    found_over_true: float = math.nan


@dataclass
class HeadScore:
    contrast: str
    mask_dice: float
    # Over the true one, less 1.
    parenchyma_error: float


@dataclass
class Parenchyma:
    contrast: str
    shares: Voxels
    affine: Voxels
    intracranial_ml: float | None

    def ml_seen_by(self, other: "Parenchyma") -> float:
        """As their headers place them."""
        voxels = np.argwhere(self.shares > 0)
        there = nibabel.affines.apply_affine(np.linalg.inv(other.affine) @ self.affine, voxels)
        seen = ((there >= -0.5) & (there < np.array(other.shares.shape) - 0.5)).all(1)
        return float(self.shares[tuple(voxels[seen].T)].sum() * abs(np.linalg.det(self.affine)) / 1000)

    def difference_from(self, other: "Parenchyma") -> float:
        return self.ml_seen_by(other) / other.ml_seen_by(self) - 1


def structures_by_code(mixel: Segmenter) -> dict[int, float]:
    """The last run's volumes in ml."""
    volumes = mixel.statistics()["structures_ml"]
    with (mixel.folder / "out_desc-aseg_dseg.tsv").open(newline="", encoding="utf-8") as file:
        return {int(row["index"]): volumes[row["name"]] for row in csv.DictReader(file, delimiter="\t")}


def score_anatomy(mixel: Segmenter, case: Path, *options: str) -> AnatomyScore:
    """The case has t1 and aseg."""
    mixel.run([case / "t1.nii.gz"], *options)
    aseg, labels, statistics = load(case / "aseg.nii.gz"), mixel.output("dseg"), mixel.statistics()
    plain = np.isin(aseg, CSF + GM + WM)
    truth, tissues = aseg[plain], labels[plain]
    score = AnatomyScore(
        gm=dice(tissues == 2, np.isin(truth, GM)),
        wm=dice(tissues == 3, np.isin(truth, WM)),
        nuclei_as_gm=float(np.mean(tissues[np.isin(truth, STRUCTURES["Thalamus"] + STRUCTURES["Putamen"])] == 2)),
        ventricles_as_csf=float(np.mean(tissues[np.isin(truth, CSF)] == 1)),
    )
    if statistics["atlas"]:
        found = mixel.output("desc-aseg_dseg")
        volumes, voxel_ml = structures_by_code(mixel), np.prod(statistics["grid"]["spacing_mm"]) / 1000
        # Only these voxels count, and there are few of them.
        either = (found > 3) | (aseg > 3)
        found, aseg = found[either], aseg[either]
        for name, sides in MEASURED.items():
            overlap = float(np.mean([dice(found == code, aseg == code) for code in sides]))
            score.measured[name] = overlap, sum(volumes[code] for code in sides), np.isin(aseg, sides).sum() * voxel_ml
        score.structures = [score.measured[name][0] for name in STRUCTURES]
        score.volumes_ml = [statistics["structures_ml"][name] for name in RESCANNED]
        score.lesions_ml = statistics["lesions"]["volume_ml"]
    return score


def rescan_difference(first: AnatomyScore, second: AnatomyScore) -> float:
    """The difference of volumes over their mean, averaged over the structures."""
    return float(np.mean([2 * abs(a - b) / (a + b) for a, b in zip(first.volumes_ml, second.volumes_ml)]))


def volume_agreement(scores: list[AnatomyScore], name: str) -> tuple[float, float]:
    """With the experts: the ratio of the mean volumes less 1, and Pearson's correlation."""
    _, found, true = np.transpose([score.measured[name] for score in scores])
    return float(found.mean() / true.mean() - 1), float(np.corrcoef(found, true)[0, 1])


def hippocampal_loss_read(mixel: Segmenter, case: Path, code: int) -> float:
    """Of a hippocampus that was made a tenth smaller. The case has t1 and aseg."""
    image = case / "t1.nii.gz"
    mixel.run([image])
    before = structures_by_code(mixel)[code]
    mixel.run([with_structure_shrunk(image, load(case / "aseg.nii.gz") == code, 0.1, mixel.folder / "shrunk.nii")])
    return 1 - structures_by_code(mixel)[code] / before


def change_under_atrophy(mixel: Segmenter, image: Path) -> tuple[float, float]:
    """The relative changes of intracranial volume and parenchyma when a head's brain draws back by 4 mm."""
    mixel.run([image])
    before = mixel.statistics()
    mixel.run([atrophied(image, mixel.output("desc-aseg_dseg"), 4, mixel.folder / "atrophied.nii")])
    after = mixel.statistics()
    return after["icv_ml"] / before["icv_ml"] - 1, after["parenchyma_ml"] / before["parenchyma_ml"] - 1


def score_lesions(mixel: Segmenter, case: Path, images: list[str], *options: str) -> LesionScore:
    """The case has t1, flair and lesions."""
    mixel.run([case / f"{image}.nii.gz" for image in images], *options)
    truth = load(case / "lesions.nii.gz") > 0.5
    score = LesionScore(float(np.mean(mixel.output("dseg")[truth] == 2)))
    if mixel.statistics()["atlas"]:
        found = mixel.output("label-L_mask") > 0
        score.dice, score.found_over_true = dice(found, truth), float(found.sum() / truth.sum())
    return score


def parenchyma_of(mixel: Segmenter, image: Path) -> Parenchyma:
    mixel.run([image])
    shares = mixel.output("label-GM_probseg") + mixel.output("label-WM_probseg")
    statistics = mixel.statistics()
    return Parenchyma(statistics["contrasts"][0], shares, nibabel.load(image).affine, statistics["icv_ml"])


def score_head(mixel: Segmenter, case: Path, image: Path) -> HeadScore:
    """The image is a whole head on the grid of the case, which has mask, fraction_gm and fraction_wm."""
    found = parenchyma_of(mixel, image)
    true = sum(load(case / f"fraction_{tissue}.nii.gz").sum() for tissue in ("gm", "wm"))
    mask_dice = dice(mixel.output("dseg") > 0, load(case / "mask.nii.gz") > 0.5)
    return HeadScore(found.contrast, mask_dice, float(found.shares.sum() / true - 1))


def miss_after_motion(mixel: Segmenter, first: Path, second: Path) -> float:
    """In mm: how far from its place a voxel of the brain ends at most, when `second` has moved 10 mm and 10 degrees."""

    def motion_found(image: Path) -> Voxels:
        mixel.run([first, image])
        return np.vstack([np.reshape(mixel.statistics()["alignments"][0]["motion"], (3, 4)), [0, 0, 0, 1]])

    motion = moved(second, mixel.folder / "moved.nii")
    miss = (motion @ motion_found(second) - motion_found(mixel.folder / "moved.nii")) @ nibabel.load(first).affine
    return float(np.linalg.norm(nibabel.affines.apply_affine(miss, np.argwhere(mixel.output("dseg"))), axis=1).max())
