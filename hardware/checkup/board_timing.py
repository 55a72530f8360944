"""Measures this computer into a board's profile."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np

from actors.arrays import Image
from actors.errors import InputError
from hardware.checkup.handling import open_eye
from hardware.checkup.host import describe_host
from hardware.gauges import HostGauges
from twin.checkup import pricing
from twin.checkup.findings import Finding
from twin.checkup.timing import Call, speed_up, time_node
from twin.devices.profile import Figure
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario

Render: TypeAlias = Callable[[Node, int, float], list[Image]]
"""Gives so many pictures for a node, so many seconds apart."""

_FASTEST_FPS, _FEWEST_PICTURES, _MOST_BYTES = 10, 4, 100e6
_BUSY = 1.15  # seconds of wall time for one of CPU time
_MOST_THREADS = 4


def measure_board(scenario: Scenario, node: Node, path: Path, render: Render, seconds: float) -> Iterator[Finding]:
    """It films for `seconds`, with the node's camera if that is real, and then works on the film for as long."""
    host, period_s = describe_host(), 1 / min(max(node.detector.max_fps, 1), _FASTEST_FPS)
    most = _MOST_BYTES / (3 * node.camera.width * node.camera.height)
    count, base = max(round(min(seconds / period_s, most)), _FEWEST_PICTURES), pricing.base_for(host, node.board)
    if node.devices.camera:
        (pictures, found, fetches), source = _film(node, count, period_s), "the camera's pictures"
    else:
        pictures, found, fetches, source = render(node, count, period_s), {}, [], "a rendered yard"
    timings = time_node(scenario, node, pictures, period_s, seconds)
    found |= pricing.prices(timings, base, "{} at {} x {}".format(source, *pictures[0].shape[1::-1]))
    share, threads, busy = None, min(host.cores, _MOST_THREADS), timings.waiting > _BUSY
    if fetches:  # most of it is spent in the capture process, so only a quiet computer tells the whole
        each_ms = [1000 * (call.cpu_s if busy else call.wall_s) / call.work["capture_mpx"] for call in fetches]
        low, middle, high = np.quantile(each_ms, (0.25, 0.5, 0.75)).tolist()
        words = f"{len(fetches)} frames" + "; only the node's own CPU time" * busy
        found["capture_mpx"] = pricing.measured([low, high], words, middle)
    if threads > 1 and not busy and node.search.people and node.detector.kind == "onnx":
        gained = (1 - 1 / speed_up(node, pictures[0], threads)) / (1 - 1 / threads)  # Amdahl's law
        share = pricing.measured([min(max(gained, 0), 1)], f"the detector on {threads} threads against one")
    profile = pricing.profile_of(host, base, found, share)
    path.write_text(profile.as_toml(), "utf-8")
    figures = ", ".join(f"{kind} {found[kind].value:.3g}" for kind in profile.work_ms if kind in found)
    yield Finding("board", "ok", f"{host.name}, in ms: {figures}")
    yield Finding("board", "note", "watts, heat, memory in use and all other times were not measured")
    if "frame" not in found:
        cure = "let somebody walk there, or give a video of people as --camera"
        yield Finding("board", "note", "nobody was in view, so the actors' own time is only estimated", cure)
    if not node.devices.camera:
        yield Finding("board", "note", "decoding and capture are only estimated", "give --camera")
    if busy:
        slowed = f"other programs made the jobs take {timings.waiting:.1f} times their CPU time, which is what is kept"
        yield Finding("board", "note", slowed, "stop them to measure the gain from threads too")
    if HostGauges().vitals().throttled:
        yield Finding("board", "fix", "it was throttled, so these times are too long", "run doctor, and measure again")


def _film(node: Node, count: int, period_s: float) -> tuple[list[Image], dict[str, Figure], list[Call]]:
    """With what it costs to decode the stream, and to fetch a frame that is ready."""
    others = _sessions_cpu_s().keys()
    with open_eye(node) as eye:
        first, before_s = eye.next(), _sessions_cpu_s()
        pictures, fetches, started_s, mpx = [first], [], time.monotonic(), first.image.size / 3e6
        for number in range(1, count):
            _keep_busy(max(started_s + number * period_s, time.monotonic() + period_s / 2))
            asked_s, cpu_s = time.monotonic(), time.thread_time()
            try:
                pictures.append(eye.next())
            except InputError:
                if not eye.stream.ended or number < _FEWEST_PICTURES:
                    raise
                break
            if pictures[-1].time_s < asked_s:
                fetches.append(Call({"capture_mpx": mpx}, time.thread_time() - cpu_s, time.monotonic() - asked_s))
        decoding_s = sum(s - before_s.get(own, 0) for own, s in _sessions_cpu_s().items() if own not in others)
    frames, found = pictures[-1].number - first.number, {}
    if decoding_s:
        source = f"{frames} frames of this camera's stream, by the pixels that the node gets"
        found["decode_mpx"] = pricing.measured([1000 * decoding_s / frames / mpx], source)
    return [picture.image for picture in pictures], found, fetches


def _keep_busy(until_s: float) -> None:
    """As a node at its limit is. A core that has slept takes three times as long over the next frame."""
    while time.monotonic() < until_s:
        pass


def _sessions_cpu_s() -> dict[int, float]:
    """Of each session that a child of ours leads, as a camera's capture process does."""
    rows = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = path.read_bytes().rpartition(b")")[2].split()
            rows[int(path.parent.name)] = int(fields[1]), int(fields[3]), int(fields[11]) + int(fields[12])
    leaders = [pid for pid, (parent, session, _) in rows.items() if parent == os.getpid() and session == pid]
    return {
        leader: sum(ticks for _, session, ticks in rows.values() if session == leader) / os.sysconf("SC_CLK_TCK")
        for leader in leaders
    }
