"""How a notebook shows a result: one picture and the volumes, in HTML that needs no script or style sheet."""

import base64
import html
import io
from collections.abc import Mapping
from typing import Any

import nibabel
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from . import _core

_HEIGHT_PIXELS = 260
_MARGIN_MM = 12
_OPACITY = 0.45


def _upright_plane(volume: NDArray[Any], axis: int, index: int) -> NDArray[Any]:
    return np.rot90(np.take(volume, index, axis))


def three_planes(scan: NDArray[np.float32], labels: NDArray[np.uint8], affine: NDArray[np.float64]) -> Image.Image:
    """An axial, a coronal and a sagittal slice near the brain's middle, in true aspect, tinted by tissue."""
    order = nibabel.orientations.io_orientation(affine)
    spacing = nibabel.affines.voxel_sizes(affine)[np.argsort(order[:, 0])]
    scan, labels = (nibabel.orientations.apply_orientation(volume, order) for volume in (scan, labels))
    box = []
    for axis in range(3):
        filled = np.flatnonzero(labels.any(axis=tuple({0, 1, 2} - {axis})))
        margin = int(_MARGIN_MM / spacing[axis])
        box.append(slice(max(filled[0] - margin, 0), filled[-1] + margin + 1))
    scan, labels = np.nan_to_num(scan[tuple(box)]), labels[tuple(box)]
    black, white = np.percentile(scan[labels > 0], (0, 99.5))
    colours = np.array([list(_core.class_rgb(k).to_bytes(3, "big")) for k in range(labels.max())])
    pixels_per_mm = _HEIGHT_PIXELS / max(spacing * labels.shape)

    picture = Image.new("RGB", (3 * _HEIGHT_PIXELS, _HEIGHT_PIXELS))
    # The sagittal slice keeps clear of the gap between the hemispheres.
    for column, (axis, place, sides) in enumerate([(2, 0.55, "LR"), (1, 0.5, "LR"), (0, 0.37, "PA")]):
        index = int(place * labels.shape[axis])
        grey = 255 * np.clip((_upright_plane(scan, axis, index) - black) / (white - black or 1), 0, 1)[..., None]
        tissue = _upright_plane(labels, axis, index).astype(int)
        tinted = np.where(tissue[..., None] > 0, (1 - _OPACITY) * grey + _OPACITY * colours[tissue - 1], grey)
        width, height = (max(1, round(mm * pixels_per_mm)) for mm in np.delete(spacing * labels.shape, axis))
        plane = Image.fromarray(tinted.astype(np.uint8)).resize((width, height), Image.Resampling.NEAREST)
        left = column * _HEIGHT_PIXELS
        picture.paste(plane, (left + (_HEIGHT_PIXELS - width) // 2, (_HEIGHT_PIXELS - height) // 2))
        for letter, x in zip(sides, (left + 16, left + _HEIGHT_PIXELS - 22), strict=True):
            ImageDraw.Draw(picture).text((x, 4), letter, fill="white")
    return picture


def _table(rows: list[tuple[str, float]]) -> str:
    cells = "".join(f'<tr><td style="text-align:left">{name}</td><td>{ml:.1f}</td></tr>' for name, ml in rows)
    return f"<table><tr><th></th><th>ml</th></tr>{cells}</table>"


def summary_html(stats: Mapping[str, Any], picture: Image.Image) -> str:
    png = io.BytesIO()
    picture.save(png, "PNG")
    source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    parts = [f'<img alt="Three slices, tinted by tissue" src="{source}">']
    if quality := stats["quality"]:
        reasons = "".join(f"<li>{html.escape(reason['message'])}</li>" for reason in quality["reasons"])
        parts.append(f"<p>Verdict: <b>{quality['verdict']}</b></p><ul>{reasons}</ul>")
    rows = [
        (f'<span style="color:#{_core.class_rgb(k):06x}">&#9632;</span> {name}', stats["volumes_ml"][name])
        for k, name in enumerate(tissue["name"] for tissue in stats["classes"])
    ]
    totals = {"Lesions": stats["lesions"]["volume_ml"], "Intracranial": stats["icv_ml"]}
    parts.append(_table(rows + [(name, ml) for name, ml in totals.items() if ml is not None]))
    if structures := [(html.escape(name), ml) for name, ml in stats["structures_ml"].items()]:
        parts.append(f"<details><summary>Structures</summary>{_table(structures)}</details>")
    return f"<div>{''.join(parts)}</div>"
