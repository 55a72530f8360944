"""Trains the appearance network for a given time."""

import argparse
import itertools
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.appearance.crops import read_crops, spoiled
from training.appearance.network import DESCRIPTOR_LENGTH, Descriptor
from training.loop import DEVICE, Batch, optimise

# A person with the colour channels swapped is someone else in other clothes: six identities from each one.
CHANNEL_ORDERS = list(itertools.permutations(range(3)))
TRUE_COLOUR_SHARE = 0.4
CROPS_AN_IDENTITY = 4
# Cosine softmax with a margin (Wang et al., CVPR 2018) and batch-hard triplets (Hermans et al., 2017).
COSINE_SCALE, COSINE_MARGIN, TRIPLET_MARGIN = 20.0, 0.15, 0.2


def batches(identities: np.ndarray, count: int) -> Iterator[Batch]:
    """Crop numbers, person numbers and channel orders, for `count` people at a time."""
    members = [np.flatnonzero(identities == identity).tolist() for identity in np.unique(identities)]
    while True:
        rows = []
        for person in random.sample(range(len(members)), count):
            order = 0 if random.random() < TRUE_COLOUR_SHARE else random.randrange(1, len(CHANNEL_ORDERS))
            rows += [(crop, person, order) for crop in random.choices(members[person], k=CROPS_AN_IDENTITY)]
        yield torch.from_numpy(np.array(rows).T.copy()).unbind()


def identity_losses(descriptors: Tensor, centres: Tensor, people: Tensor, orders: Tensor) -> Tensor:
    """Someone's other colourings count neither way, since grey clothes look the same in all of them."""
    descriptors = functional.normalize(descriptors)
    cosines = descriptors @ functional.normalize(centres).T
    classes = torch.arange(len(centres), device=centres.device)
    wanted = people * len(CHANNEL_ORDERS) + orders
    own = classes == wanted[:, None]
    recoloured = (classes // len(CHANNEL_ORDERS) == people[:, None]) & ~own
    logits = (COSINE_SCALE * (cosines - COSINE_MARGIN * own)).masked_fill(recoloured, -1e4)
    alike, same = descriptors @ descriptors.T, people == people[:, None]
    gap = alike.masked_fill(same, -1).amax(1) - alike.masked_fill(~same, 1).amin(1)
    return torch.stack([functional.cross_entropy(logits, wanted), 3 * (gap + TRIPLET_MARGIN).relu().mean()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the checkpoint to write")
    parser.add_argument("--height", type=int, choices=[64, 128], default=64, help="of a crop, in pixels")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--people", type=int, default=64, help="in a batch")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    random.seed(0)
    pixels, identities = read_crops("train")
    crops = torch.from_numpy(pixels).to(DEVICE).permute(0, 3, 1, 2)
    channel_orders = torch.tensor(CHANNEL_ORDERS, device=DEVICE)
    network = Descriptor(arguments.height).to(DEVICE, memory_format=torch.channels_last)
    centres = nn.Linear(DESCRIPTOR_LENGTH, len(set(identities)) * len(CHANNEL_ORDERS), bias=False).to(DEVICE)

    def losses(chosen: Tensor, people: Tensor, orders: Tensor) -> Tensor:
        recoloured = crops[chosen[:, None], channel_orders[orders]].float()
        descriptors = network(spoiled(recoloured, arguments.height).contiguous(memory_format=torch.channels_last))
        with torch.autocast(DEVICE.type, enabled=False):
            return identity_losses(descriptors.float(), centres.weight, people, orders)

    rates = {network: 3e-3, centres: 3e-3}
    trained = optimise(network, losses, batches(identities, arguments.people), rates, arguments.seconds)
    torch.save(trained.state_dict(), arguments.out)


if __name__ == "__main__":
    main()
