"""The classes that the network predicts, and the finer materials that scans are painted from."""

from dataclasses import dataclass

# In the order of the network's outputs. src/network/classes.hpp repeats it, and a test compares the two.
CLASSES = (
    "outside",
    "csf",
    "dura",
    "lateral_ventricle",
    "temporal_horn",
    "third_ventricle",
    "fourth_ventricle",
    "cortex",
    "cerebellar_cortex",
    "hippocampus",
    "amygdala",
    "accumbens",
    "thalamus",
    "putamen",
    "pallidum",
    "caudate",
    "ventral_dc",
    "stem",
    "white_matter",
    "cerebellar_white_matter",
    "lesion",
    "mass",
)


@dataclass(frozen=True)
class Material:
    name: str
    # The class that the network should answer.
    target: str
    # The label maps' codes. A material without any is derived by pack.py.
    codes: tuple[int, ...] = ()
    # Its usual intensity, from CSF (-1) over GM (0) to WM (1), and the standard deviation of that between scans.
    # A material without a shade does not follow the brain's contrast.
    shade: float | None = None
    spread: float = 0.06


MATERIALS = (
    Material("air", "outside", (0,)),
    Material("csf", "csf", (24, 72), -1, 0.03),
    Material("pial_csf", "csf", (), -1, 0.03),
    Material("spinal_csf", "outside", (), -1),
    Material("lateral_ventricle", "lateral_ventricle", (4, 43), -1, 0.03),
    Material("temporal_horn", "temporal_horn", (5, 44), -0.95),
    Material("third_ventricle", "third_ventricle", (14,), -0.97),
    Material("fourth_ventricle", "fourth_ventricle", (15,), -0.97),
    Material("choroid", "lateral_ventricle", (136, 163), -0.3, 0.3),
    Material("horn_choroid", "temporal_horn", (), -0.4, 0.3),
    Material("cortex", "cortex", (3, 42), 0, 0),
    Material("cerebellar_cortex", "cerebellar_cortex", (8, 47), 0.05, 0.1),
    Material("hippocampus", "hippocampus", (17, 53), 0, 0.1),
    Material("amygdala", "amygdala", (18, 54), 0.03, 0.1),
    Material("accumbens", "accumbens", (26, 58), 0.1, 0.1),
    Material("thalamus", "thalamus", (10, 49), 0.45, 0.15),
    Material("putamen", "putamen", (12, 51), 0.4, 0.15),
    Material("pallidum", "pallidum", (13, 52), 0.85, 0.15),
    Material("caudate", "caudate", (11, 50), 0.17, 0.12),
    Material("ventral_dc", "ventral_dc", (28, 60), 0.8, 0.1),
    Material("stem", "stem", (16,), 0.85, 0.12),
    Material("white_matter", "white_matter", (2, 41), 1, 0),
    Material("lining", "white_matter", (), 1, 0),
    Material("claustrum", "white_matter", (), 0.55, 0.2),
    Material("aged_white_matter", "white_matter", (25, 57), 1, 0),
    Material("cerebellar_white_matter", "cerebellar_white_matter", (7, 46), 0.9, 0.1),
    Material("perivascular_space", "putamen", (30, 62), -0.4, 0.3),
    Material("chiasm", "csf", (85,), 0.7, 0.2),
    Material("cord", "outside", (512,), 0.7, 0.2),
    Material("optic_nerve", "outside", (530,), 0.5, 0.3),
    Material("eye", "outside", (506,), -0.9, 0.15),
    Material("falx", "dura"),
    Material("outer_dura", "dura"),
    Material("sinus", "dura"),
    Material("vein", "outside", (514,)),
    Material("artery", "outside", (502,)),
    Material("soft_tissue", "outside", (507,)),
    Material("eye_muscle", "outside", (508,)),
    Material("mucosa", "outside", (509,)),
    Material("skin", "outside", (511,)),
    Material("bone", "outside", (515,)),
    Material("marrow", "outside", (516,)),
)
NUMBER = {material.name: number for number, material in enumerate(MATERIALS)}
FLUID_CLASSES = ("outside", "csf", "dura")
# The brain with its ventricles, and all that lies inside the skull.
BRAIN = [material.name for material in MATERIALS if material.target not in FLUID_CLASSES]
CAVITY = [material.name for material in MATERIALS if material.target != "outside"]
