"""The features that need devices, against `ptz-twin emulate` on loopback and pseudo-terminals.

The services keep to the wall clock, so they are not held to one core: a busy one would drop frames, and seem cheap.
"""

import json
import re
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import psutil
import tomlkit

from benchmarks.chain import Chain, Process
from benchmarks.speed import sites, table
from benchmarks.speed.inputs import FPS
from benchmarks.speed.meter import PTZ_TWIN, Cost
from benchmarks.speed.senders import ALERTS_A_MINUTE, Senders
from benchmarks.speed.sites import Size

_USUAL = Size(duration=10)


def _site(seed, size):
    """The emulator plays the scene again and again. The radio's band has room for every alert."""
    site = sites.yard(seed, size._replace(duration=60))
    site["nodes"][0]["camera"] |= {"fps": FPS}
    site["nodes"][0]["radio"] = {"region": "EU868", "sf": 7}
    return site


def _spent(process, since_s):
    """So far, with its children. The peaks are summed, so libraries that they share count more than once."""
    family = [parent := psutil.Process(process.child.pid), *parent.children(recursive=True)]
    peaks_kb = [re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{each.pid}/status").read_text())[1] for each in family]
    cpu_s = sum(sum(each.cpu_times()[:4]) for each in family)
    return Cost(cpu_s, time.monotonic() - since_s, sum(map(int, peaks_kb)) / 1024)


def _followed(bench, size, processes, *later_s):
    """Their costs now, after the size's duration, and at each later time."""
    with ExitStack() as stack:
        for name, process in processes.items():
            stack.enter_context(bench.profiling(process.child.pid, f"{name}, {size}"))
        started_s, costs = time.monotonic(), []
        for at_s in (0, size.duration, *later_s):
            time.sleep(max(started_s + at_s - time.monotonic(), 0))
            costs.append({name: _spent(each, started_s)._replace(work=at_s) for name, each in processes.items()})
    return costs


def _rows(described, measure, size, axes):
    """One for each process. The longer time is the usual one carried on."""
    start, usual, longer = measure(size, 10 * size.duration)
    tenfold = {"duration": longer} | {axis: measure(size.tenfold(axis))[-1] for axis in axes}
    for name in usual:
        larger = {axis: costs[name] for axis, costs in tenfold.items()}
        yield table.row(f"`{name}`", described, start[name], usual[name], larger)


class Deployed:
    """One chain gives two rows. Start-up ends when the node has its first frame, and wall time leaves it out."""

    name, commands = "deployed", ("node", "emulate")

    def rows(self, bench):
        return _rows(f"10 s at {FPS} fps, 3 in view", partial(self._measure, bench), _USUAL, ("people", "pixels"))

    def _measure(self, bench, size, *later_s):
        bench.bake(1)
        with ExitStack() as stack:
            chain = Chain(stack, bench.new_folder(), site=tomlkit.dumps(_site(bench.seed, size)))
            chain.emulator.type("start")
            costs = _followed(bench, size, {"node": chain.node, "emulate": chain.emulator}, *later_s)
            chain.node.says(r"Alert \d+ stored")
            chain.settles()
        return costs


class Gateway:
    """Its people are each node's alerts. Its time runs on until all have reached the broker and the webhook."""

    name, commands = "gateway", ("gateway",)

    def rows(self, bench):
        described = f"10 s, 1 node, {ALERTS_A_MINUTE} alerts a minute"
        return _rows(described, partial(self._measure, bench), _USUAL._replace(people=1), ("people", "nodes"))

    def _measure(self, bench, size, *later_s):
        with ExitStack() as stack:
            senders = Senders(stack, bench.new_folder(), bench.seed, size)
            senders.start(max([size.duration, *later_s]))
            started_s, costs = time.monotonic(), _followed(bench, size, {"gateway": senders.gateway}, *later_s)
            senders.settles()
            costs[-1] = {"gateway": _spent(senders.gateway, started_s)._replace(work=costs[-1]["gateway"].work)}
        return costs


class Tried:
    """Commands that are given the emulator's devices as flags. `doctor` has no duration to set."""

    name, commands = "devices", ("doctor", "calibrate")

    def rows(self, bench):
        bench.bake(1)
        acts = {
            ("`doctor`", "Camera, head and radio"): self._doctor,
            ("`calibrate`", "Board for 1 s, head and panorama"): self._calibrate,
            ("`run`, on real devices", "10 s, 3 in view"): self._run,
        }
        costs = {row: {} for row in acts}
        for axis, size in {"usual": _USUAL, **{axis: _USUAL.tenfold(axis) for axis in ("people", "pixels")}}.items():
            with ExitStack() as stack:
                flags = self._emulated(stack, bench, size)
                for row, act in acts.items():
                    costs[row][axis] = act(bench, flags, size)
                    if axis == "usual" and act != self._doctor:
                        costs[row]["duration"] = act(bench, flags, size.tenfold("duration"))
        for row, own in costs.items():
            yield table.row(*row, None, own.pop("usual"), own)

    def _emulated(self, stack, bench, size):
        site = bench.toml(_site(bench.seed, size))
        urls = json.loads(Process(stack, [*PTZ_TWIN, "emulate", site, "--json"]).says(r"^\{.*")[0])["urls"]
        return [site, "--json", *(f"--{kind}={urls[kind]}" for kind in ("camera", "head", "radio"))]

    def _doctor(self, bench, flags, size):
        return self._checked(bench, size, "doctor", *flags)

    def _calibrate(self, bench, flags, size):
        return self._checked(bench, size, "calibrate", *flags, "--seconds", size.duration / 10)

    def _checked(self, bench, size, *words):
        done = bench.command(*words, statuses=(0, 1))
        passed = {each["part"] for each in done.summary["findings"] if each["verdict"] == "ok"}
        return done.did(size.duration * (len(passed) >= 3))

    def _run(self, bench, flags, size):
        done = bench.command("run", *flags, "--board", "host", "--duration", size.duration)
        return done.did(done.summary["frames"])


SERVICES = [Deployed(), Gateway(), Tried()]
