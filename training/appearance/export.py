"""Writes an appearance checkpoint as an int8 ONNX file."""

import argparse
from pathlib import Path

import cv2
import torch

from training.appearance.crops import read_crops
from training.appearance.evaluate import report
from training.appearance.network import Descriptor
from training.quantise import export_int8

CALIBRATE_ON_EVERY = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("out", type=Path, help="the ONNX file to write")
    parser.add_argument("--height", type=int, choices=[64, 128], default=64, help="as in training")
    arguments = parser.parse_args()
    network = Descriptor(arguments.height)
    network.load_state_dict(torch.load(arguments.checkpoint, map_location="cpu"))
    size = (arguments.height // 2, arguments.height)
    crops = read_crops("train")[0][::CALIBRATE_ON_EVERY]
    samples = [cv2.cvtColor(cv2.resize(crop, size), cv2.COLOR_BGR2BGRA)[None] for crop in crops]
    export_int8(network, samples, ["descriptor"], arguments.out, any_size=False)
    print(report(str(arguments.out)))


if __name__ == "__main__":
    main()
