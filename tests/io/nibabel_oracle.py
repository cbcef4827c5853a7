#!/usr/bin/python3
"""Send what nibabel makes of each file under a folder to stdout, as counted arrays.

A file named *.to-mgz.nii is first copied to MGH.
"""

import pathlib
import struct
import sys

import nibabel
import numpy


def send(data):
    sys.stdout.buffer.write(struct.pack("=Q", len(data)) + data)


def verdict(image):
    if image.get_data_dtype().names:
        return "RGB"
    if numpy.prod(image.shape[3:]) > 1:
        return "several volumes"
    if not pathlib.Path(image.file_map["image"].filename).exists():
        return "is missing"
    return "accepted"


def save_as_mgh(path):
    image = nibabel.load(path)
    nibabel.save(nibabel.MGHImage(image.dataobj, image.affine), path.with_suffix(".mgz"))


for path in list(pathlib.Path(sys.argv[1]).glob("*.to-mgz.nii")):
    save_as_mgh(path)
for path in sorted(pathlib.Path(sys.argv[1]).glob("**/*.*")):
    image = nibabel.load(path)
    send(bytes(path))
    send(verdict(image).encode())
    if verdict(image) == "accepted":
        send(numpy.array(image.shape[:3], "f8").tobytes())
        send(image.affine[:3].astype("f8").tobytes())
        send(image.get_fdata().tobytes("F"))
send(b"")
