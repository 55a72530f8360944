"""Random streams by name, so that one more draw in one place changes nothing anywhere else."""

import hashlib

import numpy as np


def stream(seed: int, *names: str | int) -> np.random.Generator:
    """The stream that belongs to one device, actor or person in the run with this seed."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(repr((seed, *names)).encode()).digest()))
