#!/usr/bin/python3
"""Prints the accuracy table of docs/accuracy.md for a folder of labelled cases.

A case is any folder under CASES with t1, mask and truth (1 CSF, 2 GM, 3 WM) as .nii.gz. It may also have t2,
and fraction_csf, fraction_gm and fraction_wm. If CASES/peers.tsv exists (columns case, tool, dice_mean,
fraction_rmse), the best peer is shown beside each case.
"""

import argparse
import csv
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from segmenter import TISSUES, Segmenter, Voxels, add_mixel_option, load, print_row


@dataclass
class Score:
    dice: list[float]
    fraction_rmse: float = math.nan
    volume_error: float = math.nan

    @property
    def mean_dice(self) -> float:
        return float(np.mean(self.dice))


def dice(a: Voxels, b: Voxels) -> float:
    return float(2 * (a & b).sum() / (a.sum() + b.sum()))


def score(mixel: Segmenter, case: Path, images: list[str], *options: str) -> Score:
    mixel.run([case / f"{image}.nii.gz" for image in images], "--mask", str(case / "mask.nii.gz"), *options)
    mask = load(case / "mask.nii.gz") > 0.5
    labels, truth = mixel.output("dseg")[mask], load(case / "truth.nii.gz")[mask]
    result = Score([dice(labels == label, truth == label) for label in (1, 2, 3)])
    if (case / "fraction_gm.nii.gz").exists():
        found = np.array([mixel.output(f"label-{tissue}_probseg")[mask] for tissue in TISSUES], float)
        true = np.array([load(case / f"fraction_{tissue.lower()}.nii.gz")[mask] for tissue in TISSUES], float)
        result.fraction_rmse = float(np.sqrt(np.mean((found - true) ** 2)))
        result.volume_error = float(np.mean(np.abs(found.sum(1) / true.sum(1) - 1)))
    return result


def read_peers(folder: Path, ignored: list[str]) -> list[dict[str, str]]:
    if not (folder / "peers.tsv").exists():
        return []
    with (folder / "peers.tsv").open(newline="", encoding="utf-8-sig") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["tool"] not in ignored]


def shown(value: float, form: str = ".4f") -> str:
    return "" if math.isnan(value) else format(value, form)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, metavar="CASES")
    parser.add_argument("--ignore", action="append", default=[], metavar="TOOL", help="a tool that is no peer")
    add_mixel_option(parser)
    arguments = parser.parse_args()
    cases = sorted(truth.parent for truth in arguments.cases.rglob("truth.nii.gz"))
    if not cases:
        parser.error(f"no folder under {arguments.cases} has a truth.nii.gz")
    peers = read_peers(arguments.cases, arguments.ignore)

    with Segmenter(arguments.mixel) as mixel:
        header = ["Case", *TISSUES, "Mean Dice", "Best peer", "Error cut", "Fraction RMSE", "Best peer"]
        print_row(*header, "Volume error", heading=True)
        cuts = []
        t1_alone = {}
        for case in cases:
            name = case.relative_to(arguments.cases).as_posix()
            own = t1_alone[case] = score(mixel, case, ["t1"])
            rivals = [row for row in peers if row["case"] == name]
            best_dice = max((float(row["dice_mean"]) for row in rivals), default=math.nan)
            best_rmse = min((float(row["fraction_rmse"]) for row in rivals), default=math.nan)
            cuts.append(1 - (1 - own.mean_dice) / (1 - best_dice))
            dices = [shown(value) for value in (*own.dice, own.mean_dice, best_dice)]
            errors = [shown(own.fraction_rmse), shown(best_rmse), shown(own.volume_error, ".1%")]
            print_row(name, *dices, shown(cuts[-1], ".0%"), *errors)
        if peers:
            print(f"\nMean cut in Dice error: {np.nanmean(cuts):.1%}")

        print()
        print_row("Case", "T1", "T2", "T1 + T2", heading=True)
        for case in (case for case in cases if (case / "t2.nii.gz").exists()):
            scores = [t1_alone[case], score(mixel, case, ["t2"], "--contrast", "t2"), score(mixel, case, ["t1", "t2"])]
            print_row(case.relative_to(arguments.cases).as_posix(), *(shown(each.mean_dice) for each in scores))


if __name__ == "__main__":
    main()
