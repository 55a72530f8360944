"""A whole frame of `ptz-twin run` against py360convert plus the paper's detector, on one core.

PTZ_TWIN_DATA=FOLDER python -m benchmarks.frame [--seed N] [--rounds N]

The site file has a sweeping node with five people in view. Its settings are the defaults, with sensor noise and blur,
but that it searches every frame. The command runs it for two durations, and all the CPU time that the longer one adds
counts: rendering, networks, tracking, rules, devices and the referee. A run within this process, which must give the
same digest, checks those conditions and splits the time by part.

The peer cuts the same views from the same panorama, and gives them to SSD MobileNet v1 in int8. That runs on LiteRT, if
it is installed, and on onnxruntime, and the faster counts. Since a machine's speed drifts, the longer run is paused
every second for a turn of the peer. The peer's time is the median of a turn, after a frame that warms its caches.
"""

import argparse
import json
import math
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import py360convert

from actors.messages import Detections, Tracks
from actors.vision.model_file import Graph
from twin import Node, Person, Scenario, Simulation, load
from twin.planning.site_file import write_site
from twin.world.cache import baked

MODELS = Path(os.environ["PTZ_TWIN_DATA"], "models")
ARRIVED_S, END_S = 7, 57
TURN_S, PEER_FRAMES = 1, 3
PEOPLE = (
    Person(does="circling", at=(-1, 11), radius_m=1.3, duration=70),
    Person(does="circling", at=(1.5, 14.5), radius_m=1.8, duration=70),
    Person(does="loitering", at=(2.5, 10.5), duration=70),
    Person(does="loitering", at=(-3.5, 15.5), duration=70),
    Person(path=[(-5, 21), (5, 21)] * 6),
)
NODE = Node.model_validate({"patrol": {"kind": "sweep", "between_deg": (-14, 14)}, "detector": {"skip_still": False}})
SITE = load("courtyard").site


def on_litert():
    from ai_edge_litert.interpreter import Interpreter

    model = Interpreter(str(MODELS / "ssd_mobilenet_v1_quant.tflite"), num_threads=1)
    model.allocate_tensors()
    inlet, outlets = model.get_input_details()[0]["index"], [each["index"] for each in model.get_output_details()]

    def run(tensor):
        model.set_tensor(inlet, tensor)
        model.invoke()
        return [model.get_tensor(outlet) for outlet in outlets]

    return run


class Peer:
    def __init__(self):
        self._panorama = cv2.cvtColor(baked(SITE, NODE.at).colour, cv2.COLOR_BGRA2BGR)
        self.runtimes = {"onnxruntime": Graph(MODELS / "ssd_mobilenet_v1.onnx").run}
        self.runtimes |= {"LiteRT": on_litert()} if find_spec("ai_edge_litert") else {}

    def turn_ms(self, views):
        return np.median([self._frame_ms(view) for view in islice(views, PEER_FRAMES + 1)][1:], axis=0)

    def _frame_ms(self, view):
        """For the view, and then for the detector on each runtime."""
        fov_deg = view.fov_deg, math.degrees(2 * math.atan(view.height / 2 / view.focal_px))
        marks_s, pose = [time.process_time()], view.pose
        image = py360convert.e2p(self._panorama, fov_deg, pose.pan_deg, pose.tilt_deg, (view.height, view.width))
        marks_s.append(time.process_time())
        for run in self.runtimes.values():
            run(cv2.cvtColor(cv2.resize(image, (300, 300)), cv2.COLOR_BGR2RGB)[None])
            marks_s.append(time.process_time())
        return 1000 * np.diff(marks_s)


def typed(site_file, duration_s, in_pauses=lambda: None):
    """The CPU time of the command, and its summary."""
    command = [sys.executable, "-m", "tui", "run", site_file, "--duration", f"{duration_s}s", "--json"]
    before_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        while True:
            with suppress(subprocess.TimeoutExpired):
                summary = json.loads(child.communicate(timeout=TURN_S)[0])
                return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before_s, summary
            child.send_signal(signal.SIGSTOP)
            try:
                in_pauses()
            finally:
                child.send_signal(signal.SIGCONT)


def inspected(site_file):
    """Runs the site here and prints a frame's cost by part. Gives the views once everyone has come, and the digest."""
    simulation, seen = Simulation(load(site_file)), []
    simulation.advance(ARRIVED_S)
    simulation.observers.append(lambda _, __, news: isinstance(news, Detections | Tracks) and seen.append(news))
    rig = simulation.rigs[NODE.name]
    before_s, before_mpx = dict(rig.station.cpu_s), rig.board.worked["detect_builtin_mpx"]
    started_s = time.process_time()
    simulation.finish()
    spent_s = time.process_time() - started_s
    check(simulation, seen, rig.board.worked["detect_builtin_mpx"] - before_mpx)

    frames = [news for news in seen if isinstance(news, Tracks)]
    parts_s = {name: s - before_s.get(name, 0) for name, s in rig.station.cpu_s.items()}
    parts_s["world, devices and referee"] = spent_s - sum(parts_s.values())
    parts = (f"{name} {ms:.2f}" for name, s in parts_s.items() if (ms := 1000 * s / len(frames)) >= 0.1)
    print(f"{len(frames)} frames, {np.mean([len(each.tracks) for each in frames]):.1f} tracks in each")
    print(f"in this process {1000 * spent_s / len(frames):.1f} ms", *parts, sep="; ")
    return [each.frame.view for each in frames], simulation.result().digest


def compare(site_file, rounds):
    views, digest = inspected(site_file)
    peer, panning = Peer(), cycle(views)

    def one_round():
        turns_ms = []
        short_s, short = typed(site_file, ARRIVED_S)
        long_s, long = typed(site_file, END_S, lambda: turns_ms.append(peer.turn_ms(panning)))
        assert long["digest"] == digest, "the command ran something else than was checked"
        return 1000 * (long_s - short_s) / (long["frames"] - short["frames"]), *np.mean(turns_ms, axis=0)

    rounds_ms = [one_round() for _ in range(rounds)]
    twin_ms, view_ms, *detectors_ms = np.mean(rounds_ms, axis=0)
    print(f"ptz-twin run {twin_ms:.1f} ms")
    print(f"py360convert {view_ms:.1f} ms", *map("SSD on {} {:.1f}".format, peer.runtimes, detectors_ms), sep="; ")
    share = twin_ms / (view_ms + min(detectors_ms))
    shares = [own / (view + min(detectors)) for own, view, *detectors in rounds_ms]
    print(f"the twin costs {share:.3f} of the peer's frame, and {min(shares):.3f} to {max(shares):.3f} by round")


def check(simulation, seen, detected_mpx):
    """That the twin did all that is claimed."""
    found = [news for news in seen if isinstance(news, Detections)]
    assert not any(news.still for news in found), "a frame was not searched"
    assert detected_mpx >= (len(found) - 1.001) * 512 * 288 / 1e6, "a frame was searched only in part"
    frames, viewpoint = [news.frame for news in found], simulation.viewpoints[NODE.name]
    for frame in frames:
        boxes = np.array([each.box for each in viewpoint.truth(frame.view, frame.taken_s) if each.visible])
        assert len(boxes) == 5 and (boxes >= 0).all() and (boxes <= (640, 360) * 2).all(), "someone was out of view"
    turned = np.diff([frame.view.pose.pan_deg for frame in frames]) != 0
    assert turned.mean() > 0.95, "the camera stood still"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # for the commands too
    cv2.setNumThreads(1)
    scenario = Scenario(seed=arguments.seed, duration=END_S, site=SITE, nodes=[NODE], people=PEOPLE)
    with tempfile.TemporaryDirectory() as folder:
        site_file = Path(folder, "site.toml")
        write_site(scenario, site_file, site_file.parent, "Five people under a sweeping camera")
        compare(site_file, arguments.rounds)


if __name__ == "__main__":
    main()
