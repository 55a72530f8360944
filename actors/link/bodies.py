"""What packets say, bit by bit. Only an alert's few numbers ever leave a node.

A time travels as an age, since the two ends share no clock. Every field saturates.
"""

import binascii
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from actors.link.fields import Scale, clamp, pack, unpack
from actors.link.packet import FINGERPRINT_BITS, Codebook
from actors.messages import Alert, Trouble, TroubleKind, Vitals

SERIAL_BITS = 18
MERGE_SPAN = 15  # how far a merged packet's last serial may be from its first
UNKNOWN, TEST = "unknown", "test"

_ALERT, _MERGED, _TROUBLE, _HEARTBEAT = range(4)
_LAYOUTS = (
    (2, SERIAL_BITS, 1, 12, 8, 8, 12, 12, 6, 5, 12),  # sure, age, kind, zone, east, north, count, confidence, measure
    (2, SERIAL_BITS, 1, 12, 8, 8, 8, 8, 4, 12, MERGE_SPAN),  # the same up to count; the newest's age, later serials
    (2, SERIAL_BITS, 1, 12, 16, 1, 32),  # sure, age, the CRC of its kind, over, measurement
    (2, SERIAL_BITS, 1, 11, 8, 8),  # armed, waiting, battery, temperature
)
_HELLO = (FINGERPRINT_BITS, 1)
_ACK = (38, 18)  # the time, and how long to keep quiet

_AGE = Scale(12, knee=30, most=30 * 86400)
_PLACE, _ROUGH_PLACE = Scale(12, knee=20, most=1000, signed=True), Scale(8, knee=10, most=1000, signed=True)
_MEASUREMENT = Scale(12, knee=1, most=100_000, signed=True)
_TICKS_S = 16
_FOR_GOOD = (1 << _ACK[1]) - 1
_NONE, _TEST = 255, 254
_COLDEST_C = -60
_TROUBLES: dict[int, TroubleKind] = {binascii.crc_hqx(kind.encode(), 0): kind for kind in get_args(TroubleKind)}


@dataclass(frozen=True, slots=True)
class Item:
    """An alert or a trouble under its serial number. Unless it is `sure`, it happened at its time or earlier."""

    serial: int
    event: Alert | Trouble
    sure: bool = True


@dataclass(frozen=True, slots=True)
class Beat:
    """A heartbeat. No serial below `floor` will be sent again."""

    floor: int
    armed: bool
    waiting: int
    vitals: Vitals


def pack_items(book: Codebook, items: Sequence[Item], now_s: float) -> bytes:
    """One item, or alerts of one kind and zone in order of serial."""
    first, last = items[0].event, items[-1].event
    sure = all(item.sure and now_s - item.event.time_s <= _AGE.most for item in items)
    start = (items[0].serial, sure, _AGE.code(now_s - first.time_s))
    if isinstance(last, Trouble):
        measurement = int.from_bytes(struct.pack(">f", _finite(last.measurement)))
        return _pack(_TROUBLE, *start, binascii.crc_hqx(last.kind.encode(), 0), last.over, measurement)
    kind = _TEST if last.kind == TEST else book.kinds.index(last.kind) if last.kind in book.kinds else _NONE
    zone = book.zones.index(last.zone) if last.zone in book.zones else _NONE
    offsets_m = [at - origin for at, origin in zip(last.at, book.origin, strict=True)]
    if len(items) == 1:
        details = clamp(last.count, 0, 63), clamp(last.confidence * 25, 0, 25), _MEASUREMENT.code(last.measurement)
        return _pack(_ALERT, *start, kind, zone, *map(_PLACE.code, offsets_m), *details)
    count = clamp(max(item.event.count for item in items if isinstance(item.event, Alert)), 0, 15)
    later = sum(1 << item.serial - items[0].serial - 1 for item in items[1:])
    place = map(_ROUGH_PLACE.code, offsets_m)
    return _pack(_MERGED, *start, kind, zone, *place, count, _AGE.code(now_s - last.time_s), later)


def pack_beat(beat: Beat) -> bytes:
    battery, heat_c = beat.vitals.battery, beat.vitals.temperature_c
    return _pack(
        _HEARTBEAT,
        beat.floor,
        beat.armed,
        min(beat.waiting, 2047),
        _NONE if battery is None or math.isnan(battery) else clamp(battery * 100, 0, 100),
        _NONE if heat_c is None or math.isnan(heat_c) else clamp(heat_c - _COLDEST_C, 0, _NONE - 1),
    )


def _finite(value: float) -> float:
    """Neither a 32-bit float nor the gateway's JSON holds anything else."""
    return 0 if math.isnan(value) else min(max(value, -1e38), 1e38)


def _pack(form: int, *values: int) -> bytes:
    return pack(_LAYOUTS[form], (form, *values))


def unpack_report(book: Codebook, body: bytes, sent_s: float, *, named: bool = True) -> Beat | list[Item]:
    """Serials come as their low bits. Unless `named`, no number is given a name from the book."""
    form, serial, *values = unpack(_LAYOUTS[int.from_bytes(body[:1]) >> 6], body)
    if form == _HEARTBEAT:
        armed, waiting, battery, heat = values
        heat_c = None if heat == _NONE else float(heat + _COLDEST_C)
        return Beat(serial, bool(armed), waiting, Vitals(heat_c, battery=None if battery == _NONE else battery / 100))
    sure, time_s = bool(values[0]), sent_s - _AGE.value(values[1])
    if form == _TROUBLE:
        crc, over, bits = values[2:]
        measurement = float(f"{_finite(struct.unpack('>f', bits.to_bytes(4))[0]):.7g}")
        return [Item(serial, Trouble(_TROUBLES.get(crc, "settings_differ"), time_s, bool(over), measurement), sure)]
    kind_at, zone_at, east, north, count, *rest = values[2:]
    kind = TEST if kind_at == _TEST else book.kinds[kind_at] if named and kind_at < len(book.kinds) else UNKNOWN
    zone = book.zones[zone_at] if named and zone_at < len(book.zones) else None
    scale = _PLACE if form == _ALERT else _ROUGH_PLACE
    at = round(book.origin[0] + scale.value(east), 2), round(book.origin[1] + scale.value(north), 2)
    if form == _ALERT:
        return [Item(serial, Alert(kind, time_s, at, count, rest[0] / 25, _MEASUREMENT.value(rest[1]), zone), sure)]
    newest_s, later = sent_s - _AGE.value(rest[0]), [step + 1 for step in range(MERGE_SPAN) if rest[1] >> step & 1]
    newest = Alert(kind, newest_s, at, count, 0, 0, zone)
    oldest = Item(serial, replace(newest, time_s=time_s), sure)
    return [oldest, *(Item(serial + step, newest, sure and step == later[-1]) for step in later)]


def pack_hello(fingerprint: int, pressing: bool) -> bytes:
    """`pressing` says that more than a heartbeat waits."""
    return pack(_HELLO, (fingerprint, pressing))


def unpack_hello(body: bytes) -> tuple[int, bool]:
    fingerprint, pressing = unpack(_HELLO, body)
    return fingerprint, bool(pressing)


def pack_ack(unix_s: float | None, quiet_s: float) -> bytes:
    """`quiet_s` is 0 to arm and infinite to disarm. A snooze of over three days is passed on in parts."""
    ticks = 0 if unix_s is None else clamp(unix_s * _TICKS_S, 0, (1 << _ACK[0]) - 1)
    return pack(_ACK, (ticks, _FOR_GOOD if quiet_s == math.inf else clamp(quiet_s, 0, _FOR_GOOD - 1)))


def unpack_ack(body: bytes) -> tuple[float | None, float]:
    ticks, quiet_s = unpack(_ACK, body)
    return ticks / _TICKS_S or None, math.inf if quiet_s == _FOR_GOOD else quiet_s
