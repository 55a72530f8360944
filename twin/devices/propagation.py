"""How strongly one radio reaches another: path loss, shadowing and fading."""

import math
from typing import Protocol

import numpy as np

from actors.geometry import Point3
from twin.scenario.channel import Channel
from twin.streams import stream


class Antenna(Protocol):
    """Its `name` seeds the shadowing and fading of its links."""

    name: str
    at: Point3
    power_dbm: float
    gain_db: float


class Propagation:
    def __init__(self, channel: Channel, frequency_hz: float, seed: int) -> None:
        self._first_metre_db, self._exponent, self._shadowing_db = channel.path_loss(frequency_hz)
        self._fading_db, self._seed = channel.fading_db, seed
        self._loss_db: dict[tuple[Antenna, Antenna], float] = {}
        self._fading: dict[tuple[Antenna, Antenna], np.random.Generator] = {}

    def rssi_dbm(self, sender: Antenna, hearer: Antenna) -> float:
        """With this pair's shadowing, which is the same both ways, and without fading."""
        if (loss_db := self._loss_db.get((sender, hearer))) is None:
            loss_db = self._first_metre_db + 10 * self._exponent * math.log10(max(math.dist(sender.at, hearer.at), 1))
            if self._shadowing_db:
                pair = sorted((sender.name, hearer.name))
                loss_db += stream(self._seed, "shadowing", *pair).normal(0, self._shadowing_db)
            self._loss_db[sender, hearer] = self._loss_db[hearer, sender] = loss_db
        return sender.power_dbm - loss_db + hearer.gain_db

    def faded_dbm(self, sender: Antenna, hearer: Antenna) -> float:
        """For one packet: each call draws anew."""
        if not self._fading_db:
            return self.rssi_dbm(sender, hearer)
        if (pair := (sender, hearer)) not in self._fading:
            self._fading[pair] = stream(self._seed, "fading", sender.name, hearer.name)
        return self.rssi_dbm(sender, hearer) + self._fading[pair].normal(0, self._fading_db)
