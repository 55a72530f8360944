"""The features that need devices, against `ptz-twin emulate` on loopback and pseudo-terminals.

The services keep to the wall clock, so they are not held to one core: a busy one would drop frames, and seem cheap.
"""

import json
import re
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import tomlkit

from benchmarks.chain import Chain, Process
from benchmarks.speed import sites, table
from benchmarks.speed.inputs import FPS
from benchmarks.speed.meter import PTZ_TWIN, Cost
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


class Deployed:
    """One chain gives three rows. Start-up ends when the node has its first frame, and wall time leaves it out."""

    name, commands = "deployed", ("node", "gateway", "emulate")

    def rows(self, bench):
        start, usual, longer = self._measure(bench, _USUAL, 10 * _USUAL.duration)
        tenfold = {axis: self._measure(bench, _USUAL.tenfold(axis)) for axis in ("people", "pixels")}
        for name in self.commands:
            larger = {"duration": longer[name]} | {axis: costs[-1][name] for axis, costs in tenfold.items()}
            yield table.row(f"`{name}`", f"10 s at {FPS} fps, 3 in view", start[name], usual[name], larger)

    def _measure(self, bench, size, *later_s):
        """The three costs at the start, after the size's duration, and at each later time."""
        bench.bake(1)
        with ExitStack() as stack:
            chain, costs = Chain(stack, bench.new_folder(), site=tomlkit.dumps(_site(bench.seed, size))), []
            processes = dict(zip(self.commands, (chain.node, chain.gateway, chain.emulator), strict=True))
            for name, process in processes.items():
                stack.enter_context(bench.profiling(process.child.pid, f"{name}, {size}"))
            chain.emulator.type("start")
            started_s = time.monotonic()
            for at_s in (0, size.duration, *later_s):
                time.sleep(max(started_s + at_s - time.monotonic(), 0))
                costs.append({name: _spent(each, started_s)._replace(work=at_s) for name, each in processes.items()})
            chain.node.says(r"Alert \d+ stored")
            chain.settles()
        return costs


class Tried:
    """Commands that are given the emulator's devices as flags."""

    name, commands = "devices", ("doctor", "calibrate")

    def rows(self, bench):
        bench.bake(1)
        site = bench.toml(_site(bench.seed, _USUAL))
        with ExitStack() as stack:
            emulator = Process(stack, [*PTZ_TWIN, "emulate", site, "--json"])
            urls = json.loads(emulator.says(r"^\{.*")[0])["urls"]
            flags = [site, "--json", *(f"--{kind}={urls[kind]}" for kind in ("camera", "head", "radio"))]
            for words, described in (
                (["doctor"], "Camera, head and radio"),
                (["calibrate", "--seconds", 2], "Board, head and panorama"),
            ):
                done = bench.command(*words, *flags, statuses=(0, 1))
                passed = {each["part"] for each in done.summary["findings"] if each["verdict"] == "ok"}
                yield table.row(f"`{words[0]}`", described, None, done.did(len(passed) >= 3), {})
            done = bench.command("run", *flags, "--board", "host", "--duration", _USUAL.duration)
            yield table.row("`run`, on real devices", "10 s, 3 in view", None, done.did(done.summary["frames"]), {})


SERVICES = [Deployed(), Tried()]
