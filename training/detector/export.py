"""Writes a student's checkpoint as the int8 file that ships, with its scores calibrated, and scores that file."""

import argparse
import random
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import onnx
import torch
from scipy.special import expit, logit
from torch import Tensor, nn

from actors.tracking.boxes import CONFIDENT_SCORE
from actors.vision.detector import load_detector
from actors.vision.layouts.builtin import BUILTIN_STRIDES, builtin_input
from training.detector import held_out
from training.detector.doubling import double_by_copying
from training.detector.mosaics import SIDE_PX, Mosaics
from training.detector.network import Network, student
from training.detector.photos import Photo, read_photos
from training.quantise import export_int8
from training.sources import data_set

# Training leaves a long tail of faint boxes. Steeper logits drop most of them below the lowest score reported, which
# costs about 0.3 AP on the held-out pictures and saves time in suppression and tracking.
LOGIT_GAIN = 1.5
RECALL_WEIGHT = 0.5  # against precision: a missed person is seen in the next frame, but a false one stays
CALIBRATION_MOSAICS = 128


class MapsOnly(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> list[Tensor]:
        return self.network(images).maps


def write(checkpoint: Path, samples: list[np.ndarray], threshold: float, out: Path) -> None:
    """Exports the network so that what it scored `threshold` reads CONFIDENT_SCORE."""
    network = student()
    network.load_state_dict(torch.load(checkpoint, map_location="cpu"))
    for layer in network.head.predict:
        layer.weight.data[4] *= LOGIT_GAIN
        layer.bias.data[4] = LOGIT_GAIN * (layer.bias.data[4] - logit(threshold)) + logit(CONFIDENT_SCORE)
    export_int8(MapsOnly(network), samples, list(BUILTIN_STRIDES), out, any_size=True)
    model = onnx.load(out)
    double_by_copying(model)
    onnx.save(model, out)


def best_threshold(model: Path, photos: list[Photo]) -> float:
    """The score that gives the highest F-measure."""
    detector = load_detector(str(model))
    rows, people = held_out.outcomes(photos, [detector.detect(photo.image, 1.0) for photo in photos], 0.5)
    return float(rows[(rows[:, 1].cumsum() / (np.arange(1, len(rows) + 1) + RECALL_WEIGHT * people)).argmax(), 0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("out", type=Path, help="the ONNX file to write")
    parser.add_argument("--labels", type=Path, help="the output of complete_labels; default: the public labels")
    arguments = parser.parse_args()
    random.seed(0)
    photos = read_photos(data_set("people"), arguments.labels)
    unseen = [photo for photo in photos if photo.held_out]
    mosaics = Mosaics([photo for photo in photos if not photo.held_out], [], [])
    samples = [builtin_input(image, (SIDE_PX, SIDE_PX)) for image, _ in islice(mosaics, CALIBRATION_MOSAICS)]

    write(arguments.checkpoint, samples, CONFIDENT_SCORE, arguments.out)
    excess = logit(best_threshold(arguments.out, unseen)) - logit(CONFIDENT_SCORE)
    threshold = expit(logit(CONFIDENT_SCORE) + excess / LOGIT_GAIN)
    write(arguments.checkpoint, samples, threshold, arguments.out)
    print(f"a score of {threshold:.2f} now reads {CONFIDENT_SCORE}")
    print(held_out.report(unseen, partial(load_detector(str(arguments.out)).detect, scale=1.0)))


if __name__ == "__main__":
    main()
