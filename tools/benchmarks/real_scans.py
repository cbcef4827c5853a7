"""Scores on real scans, against experts' labels."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from segmenter import Segmenter, dice, load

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

    @property
    def mean_structure(self) -> float:
        return float(np.mean(self.structures))


@dataclass
class LesionScore:
    labelled_gm: float
    dice: float = math.nan
    found_over_true: float = math.nan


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
        score.structures = [
            float(np.mean([dice(found == code, aseg == code) for code in sides])) for sides in STRUCTURES.values()
        ]
        score.volumes_ml = [statistics["structures_ml"][name] for name in RESCANNED]
        score.lesions_ml = statistics["lesions"]["volume_ml"]
    return score


def rescan_difference(first: AnatomyScore, second: AnatomyScore) -> float:
    """The difference of volumes over their mean, averaged over the structures."""
    return float(np.mean([2 * abs(a - b) / (a + b) for a, b in zip(first.volumes_ml, second.volumes_ml)]))


def score_lesions(mixel: Segmenter, case: Path, *options: str) -> LesionScore:
    """The case has t1, flair and lesions."""
    mixel.run([case / "t1.nii.gz", case / "flair.nii.gz"], *options)
    truth = load(case / "lesions.nii.gz") > 0.5
    score = LesionScore(float(np.mean(mixel.output("dseg")[truth] == 2)))
    if mixel.statistics()["atlas"]:
        found = mixel.output("label-L_mask") > 0
        score.dice, score.found_over_true = dice(found, truth), float(found.sum() / truth.sum())
    return score
