"""The built-in atlas's regions: their CerebrA labels, and FreeSurfer's codes and names for them."""

import colorsys
from dataclasses import dataclass


@dataclass(frozen=True)
class Region:
    name: str
    left: int
    right: int
    cerebra: tuple[int, ...]
    colour: str
    # The DKT region's number and name, for a part of the cortex.
    parcel: tuple[int, str] | None = None


# mixel's model knows the first five by their place.
NAMED = [
    Region("Thalamus", 10, 49, (40,), "#1b9e77"),
    Region("Putamen", 12, 51, (21,), "#aaff77"),
    Region("Pallidum", 13, 52, (27,), "#776600"),
    Region("Caudate", 11, 50, (49,), "#66c2e8"),
    Region("WM-hypointensities", 77, 77, (), "#cc00ff"),
    Region("Cerebral-White-Matter", 2, 41, (17,), "#eeeadf"),
    Region("Cerebral-Cortex", 3, 42, (25,), "#c9705a"),
    Region("Lateral-Ventricle", 4, 43, (41,), "#7b3fa0"),
    Region("Inf-Lat-Vent", 5, 44, (5,), "#b57edc"),
    Region("Cerebellum-White-Matter", 7, 46, (39,), "#d5e8b0"),
    Region("Cerebellum-Cortex", 8, 47, (46, 2, 20, 50), "#d99a3d"),
    Region("3rd-Ventricle", 14, 14, (29,), "#9467bd"),
    Region("4th-Ventricle", 15, 15, (37,), "#5e4fa2"),
    Region("Brain-Stem", 16, 16, (11,), "#7f9fb5"),
    Region("Hippocampus", 17, 53, (48,), "#f2d21b"),
    Region("Amygdala", 18, 54, (19,), "#2ee6d0"),
    Region("CSF", 24, 24, (), "#4a6075"),
    Region("Accumbens-area", 26, 58, (4,), "#ff8c1a"),
    Region("VentralDC", 28, 60, (26,), "#9c4a3a"),
]

# By CerebrA's label.
DKT = {
    30: (2, "caudalanteriorcingulate"),
    42: (3, "caudalmiddlefrontal"),
    43: (5, "cuneus"),
    36: (6, "entorhinal"),
    24: (7, "fusiform"),
    10: (8, "inferiorparietal"),
    3: (9, "inferiortemporal"),
    33: (10, "isthmuscingulate"),
    34: (11, "lateraloccipital"),
    7: (12, "lateralorbitofrontal"),
    12: (13, "lingual"),
    15: (14, "medialorbitofrontal"),
    28: (15, "middletemporal"),
    18: (16, "parahippocampal"),
    16: (17, "paracentral"),
    32: (18, "parsopercularis"),
    44: (19, "parsorbitalis"),
    22: (20, "parstriangularis"),
    6: (21, "pericalcarine"),
    13: (22, "postcentral"),
    47: (23, "posteriorcingulate"),
    35: (24, "precentral"),
    31: (25, "precuneus"),
    8: (26, "rostralanteriorcingulate"),
    1: (27, "rostralmiddlefrontal"),
    38: (28, "superiorfrontal"),
    9: (29, "superiorparietal"),
    45: (30, "superiortemporal"),
    51: (31, "supramarginal"),
    14: (34, "transversetemporal"),
    23: (35, "insula"),
}

REGIONS = NAMED + [Region("Cerebral-Cortex", 3, 42, (label,), "#c9705a", parcel) for label, parcel in DKT.items()]


def numbers_of(*names: str) -> list[int]:
    """What the region maps hold for the regions of these names."""
    return [number for number, region in enumerate(REGIONS, 1) if region.name in names]


def parcel_colour(number: int) -> str:
    # Steps of the golden angle keep the hues apart.
    red, green, blue = colorsys.hsv_to_rgb(number * 0.381966 % 1, 0.45 + 0.15 * (number % 3), 0.9 - 0.2 * (number % 2))
    return f"#{round(255 * red):02x}{round(255 * green):02x}{round(255 * blue):02x}"


def table() -> str:
    rows = ["region\tside\tcode\tname\tcolour\tparcel_code\tparcel_name\tparcel_colour"]
    for number, region in enumerate(REGIONS, 1):
        sides = [("left", region.left, "Left-", 1000, "lh"), ("right", region.right, "Right-", 2000, "rh")]
        for side, code, lead, thousands, hemisphere in sides:
            structure = f"{code}\t{lead if region.left != region.right else ''}{region.name}\t{region.colour}"
            parcel = structure
            if region.parcel:
                dkt, name = region.parcel
                parcel = f"{thousands + dkt}\tctx-{hemisphere}-{name}\t{parcel_colour(dkt)}"
            rows.append(f"{number}\t{side}\t{structure}\t{parcel}")
    return "\n".join(rows) + "\n"
