"""Trains the teacher or the student for a given time."""

import argparse
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from actors.vision.detector import suppress
from actors.vision.layouts.grid import LOWEST_SCORE
from training.detector import held_out
from training.detector.cutouts import read_cutouts
from training.detector.losses import Imitation, assign, detection_losses, teacher_losses
from training.detector.mosaics import Mosaics
from training.detector.network import Network, decode, student, teacher
from training.detector.photos import read_photos
from training.lighting import relight
from training.loop import DEVICE, Batch, optimise
from training.sources import data_set

# The backbone's learning rate as a share of the head's. The teacher's has more to forget.
BACKBONE_RATE_SHARE = {"student": 0.6, "teacher": 0.025}
PADDED_PX = 512  # the longest side among the pictures


def as_input(images: Tensor) -> Tensor:
    return images.permute(0, 3, 1, 2).float()


def losses(network: Network, guide: tuple[Network, Imitation] | None, images: Tensor, labels: Tensor) -> Tensor:
    images = relight(as_input(images), strength=1.0, grey_share=0.1, night_share=0.12)
    images = images.contiguous(memory_format=torch.channels_last)
    maps, features = network(images)
    cells = decode(maps)
    parts = detection_losses(cells, *assign(cells, labels))
    if guide:
        expert, imitation = guide
        with torch.no_grad():
            taught = expert(images)
        parts += [*teacher_losses(cells, decode(taught.maps)), imitation(features, taught.features)]
    return torch.stack(parts)


@torch.no_grad()
def detect(network: Network, image: np.ndarray) -> np.ndarray:
    """Rows of x1, y1, x2, y2, score for one picture at its own scale."""
    padded = np.pad(image, [(0, PADDED_PX - side) for side in image.shape[:2]] + [(0, 0)])
    cells = decode(network(as_input(torch.from_numpy(padded)[None].to(DEVICE))).maps)
    rows = torch.cat([cells.boxes[0], cells.logits.sigmoid().T], 1).cpu().numpy()
    return suppress(rows[rows[:, 4] > LOWEST_SCORE], 0.5)


def placed(network: Network, weights: Path | None = None) -> Network:
    if weights:
        network.load_state_dict(torch.load(weights, map_location="cpu"))
    return network.to(DEVICE, memory_format=torch.channels_last)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=["teacher", "student"])
    parser.add_argument("out", type=Path, help="the checkpoint to write")
    parser.add_argument("--labels", type=Path, help="the output of complete_labels; default: the public labels")
    parser.add_argument("--cutouts", type=Path, help="the output of cutouts")
    parser.add_argument("--rendered", type=Path, help="the output of render_frames")
    parser.add_argument("--teacher", type=Path, help="a teacher's checkpoint to learn from")
    parser.add_argument("--resume", type=Path, help="a checkpoint to start from")
    parser.add_argument("--seconds", type=float, default=480)
    parser.add_argument("--rate", type=float, default=2e-3, help="the head's peak learning rate")
    parser.add_argument("--batch", type=int, default=64)
    parser.add_argument("--compile", action="store_true", help="a minute slower to start, then faster on a GPU")
    parser.add_argument("--workers", type=int, default=(os.cpu_count() or 1) - 1, help="processes that make mosaics")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    torch.manual_seed(0)
    photos = read_photos(data_set("people"), arguments.labels)
    mosaics = Mosaics(
        [photo for photo in photos if not photo.held_out],
        read_photos(arguments.rendered) if arguments.rendered else [],
        read_cutouts(arguments.cutouts) if arguments.cutouts else [],
    )
    loader = DataLoader(mosaics, arguments.batch, num_workers=arguments.workers, pin_memory=DEVICE.type == "cuda")
    batches: Iterator[Batch] = iter(loader)

    network = teacher() if arguments.network == "teacher" else student()
    if arguments.network == "student" and not arguments.resume:
        network.backbone.start_from_imagenet(as_input(next(batches)[0].to(DEVICE)))
    network = placed(network, arguments.resume)
    rates = {network.head: arguments.rate, network.backbone: arguments.rate * BACKBONE_RATE_SHARE[arguments.network]}
    guide = None
    if arguments.teacher:
        expert = placed(teacher(), arguments.teacher).eval()
        guide = expert, Imitation(network.width, expert.width).to(DEVICE)
        rates[guide[1]] = arguments.rate

    step_losses = torch.compile(losses, dynamic=False, disable=not arguments.compile)
    trained = optimise(network, partial(step_losses, network, guide), batches, rates, arguments.seconds)
    torch.save(trained.state_dict(), arguments.out)
    print(held_out.report([photo for photo in photos if photo.held_out], partial(detect, trained)))


if __name__ == "__main__":
    main()
