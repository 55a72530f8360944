"""Packs numbers into a few bits each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


def pack(widths: Sequence[int], values: Sequence[int]) -> bytes:
    """First value first, highest bit first, padded with zeros. Each keeps as many low bits as its width."""
    bits = 0
    for width, value in zip(widths, values, strict=True):
        bits = bits << width | value & (1 << width) - 1
    size = math.ceil(sum(widths) / 8)
    return (bits << 8 * size - sum(widths)).to_bytes(size)


def unpack(widths: Sequence[int], data: bytes) -> list[int]:
    """What data that is too short lacks reads as zeros, so that no bytes raise an error."""
    data = data.ljust(math.ceil(sum(widths) / 8), b"\0")
    bits, left, values = int.from_bytes(data), 8 * len(data), []
    for width in widths:
        left -= width
        values.append(bits >> left & (1 << width) - 1)
    return values


def clamp(value: float, least: int, most: int) -> int:
    """The nearest whole number in the range. What is not a number counts as zero."""
    return round(min(max(0 if math.isnan(value) else value, least), most))


def unwrap(low: int, width: int, least: int) -> int:
    """The first number from `least` up that ends in these bits."""
    return least + (low - least) % (1 << width)


@dataclass(frozen=True, slots=True)
class Scale:
    """Even steps up to `knee`, and steps of an even share beyond it, up to `most`, where it saturates."""

    width: int
    knee: float
    most: float
    signed: bool = False

    @property
    def _top(self) -> int:
        return (1 << self.width - self.signed) - 1

    def code(self, value: float) -> int:
        top = self._top
        steps = math.asinh(value / self.knee) / math.asinh(self.most / self.knee) * top
        return clamp(steps, -top * self.signed, top) + top * self.signed

    def value(self, code: int) -> float:
        share = code / self._top - self.signed
        return round(self.knee * math.sinh(share * math.asinh(self.most / self.knee)), 2)
