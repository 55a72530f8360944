"""When a node may speak: time for an answer, back-off after none, and heartbeats that keep out of each other's way."""

import random

from actors.link.packet import LONGEST_BYTES, PAUSE_S, Codebook

_TURNAROUND_S = 1.0  # assumed: ample for a gateway to store a packet and pass its answer down a serial line
_LATE_S = 2.0  # an answer that is later still is too stale to tell the time
_LONGEST_BACKOFF_S = 300.0
_WAKING_S = 0.25  # lets the first reading of the gauges arrive
_LEAST_POLL_S = 60.0
_BAND_SHARE, _CHANNEL_SHARE = 0.25, 0.1  # the most that early heartbeats take: of one node's airtime, and of all time


class Pacing:
    """`free_s` is when the last packet's answer is no longer awaited, and `beat_s` when a heartbeat is due."""

    def __init__(self, book: Codebook, nodes: int, rng: random.Random) -> None:
        self._book, self._nodes, self._rng = book, nodes, rng
        self.airtime_s = book.modulation.packet_s(LONGEST_BYTES)
        self._exchange_s = 2 * (self.airtime_s + PAUSE_S)
        self.free_s = self.retry_s = self.beat_s = self._sent_s = 0.0
        self._tries = 0
        self._call_gap_s = _LEAST_POLL_S

    def boot(self, now_s: float, *, first: bool) -> None:
        """A new site's nodes take turns, at a tenth of the channel's time. Later boots must not keep a sleeper up."""
        if first:
            wait_s = (self._book.number - 1) * min(20 * self._exchange_s, self._book.heartbeat_s / self._nodes)
        else:
            wait_s = self._rng.uniform(0, 2 * self._exchange_s * min(self._nodes - 1, 10))
        self.free_s = self.retry_s = now_s
        self.beat_s = now_s + _WAKING_S + wait_s

    def sending(self, now_s: float) -> None:
        self._sent_s, self._tries = now_s, self._tries + 1

    def sent(self, now_s: float) -> None:
        """A retry waits a random, doubling time, so that nodes that collided part. In a crowd it grows for longer."""
        longest_s = max(_LONGEST_BACKOFF_S, 4 * self._nodes * self._exchange_s)
        self.free_s = now_s + PAUSE_S + self.airtime_s + _TURNAROUND_S
        self.retry_s = self.free_s + self._rng.uniform(0, min(self._exchange_s * 2 ** min(self._tries, 20), longest_s))

    def is_timely(self, now_s: float) -> bool:
        return now_s - self._sent_s <= self._exchange_s + _TURNAROUND_S + _LATE_S

    def answered(self, now_s: float) -> None:
        self.free_s = now_s + PAUSE_S
        self.start_afresh()

    def start_afresh(self) -> None:
        self.retry_s, self._tries = self.free_s, 0

    def next_beat(self, now_s: float, *, in_touch: bool, tries: int) -> None:
        """A node that has had no answer since it booted calls again sooner: its gateway may only now be starting."""
        gap_s = self._book.heartbeat_s
        if not in_touch:
            share = min(_BAND_SHARE * self._book.band.duty_cycle, _CHANNEL_SHARE / self._nodes)
            gap_s = min(max(self._call_gap_s, tries * self.airtime_s / share), gap_s)
            self._call_gap_s = min(2 * self._call_gap_s, _LONGEST_BACKOFF_S)
        self.beat_s = now_s + gap_s * self._rng.uniform(0.9, 1)

    def poll(self) -> None:
        """Bring the heartbeat forward, as far as the band's airtime allows."""
        gap_s = max(_LEAST_POLL_S, self.airtime_s / _BAND_SHARE / self._book.band.duty_cycle)
        self.beat_s = min(self.beat_s, self._sent_s + gap_s)
