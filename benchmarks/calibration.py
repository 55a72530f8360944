"""After `calibrate` on this computer, how well does the twin predict the frame rate of a live run?

The board is calibrated on one film, and the node then runs live on another, of another site with other people.
That film has 120 frames a second and the cap is lifted, so the board is the limit. The twin simulates the filmed site.
Run it on a computer with nothing else to do: it takes two and a half minutes.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import tomlkit

import twin
from actors.geometry import View
from twin.checkup.scene import rendered
from twin.devices.profile import load_profile
from twin.streams import stream
from twin.world import World
from twin.world.sensor import Sensor

FILM_S, FILM_FPS = 8, 120
# Enough people that a frame takes a desktop core longer than the film's 8 ms.
WALKS = ([[-6, 12], [6, 10]], [[3, 20], [-4, 8]], [[5, 9], [7, 21]], [[-4, 8], [-8, 20]], [[9, 17], [-6, 16]])
SITE = {
    "duration": FILM_S,
    "site": {"buildings": [{"at": [-9, 26], "size": [10, 8, 5]}], "paving": [{"at": [0, 12], "size": [20, 12]}]},
    "zones": [{"name": "Store", "polygon": [[2, 9], [6, 9], [6, 13], [2, 13]]}],
    "nodes": [
        {
            "name": "gate",
            "at": [0, 0, 4],
            "camera": {"fps": FILM_FPS, "delay": 0},
            "detector": {"max_fps": 120},
            "patrol": {"kind": "fixed", "tilt_deg": -15},
        }
    ],
    "people": [{"start": 0, "path": path} for path in WALKS],
}
CASES = {"default": [], "whole-frames": ["--set", "nodes.gate.detector.skip_still=false"]}


def write_film(path, pictures, fps):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, (640, 360))
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return f"{path.as_uri()}?loop"


def filmed(scenario):
    [node] = scenario.nodes
    viewpoint, view = World.of(scenario).viewpoint(node.at), View(640, 360, pose=node.patrol.pose)
    sensor = Sensor(node.camera.noise, stream(scenario.seed, "film"))
    for number in range(FILM_S * FILM_FPS):
        yield sensor.expose(viewpoint.render(view, number / FILM_FPS), (0, 0), node.camera.noise, False)


def command(*words):
    done = subprocess.run([sys.executable, "-m", "tui", *map(str, words)], check=True, stdout=subprocess.PIPE)
    return done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--footage", type=Path, help="calibrate on this video, and not on a rendered one")
    parser.add_argument("--case", choices=CASES, action="append")
    parser.add_argument("--live-s", type=float, default=4 * FILM_S, help="the film repeats")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the films and the profile")
    given = parser.parse_args()
    site = SITE | {"seed": given.seed}
    scenario = twin.Scenario.model_validate(site)
    with tempfile.TemporaryDirectory() as scratch:
        (folder := (given.keep or Path(scratch)).absolute()).mkdir(exist_ok=True)
        (file := folder / "site.toml").write_text(tomlkit.dumps(site))
        if given.footage:
            first = f"{given.footage.absolute().as_uri()}?loop"
        else:
            first = write_film(folder / "first.mp4", rendered(scenario.nodes[0], 8 * 25, 1 / 25), 25)
        second = write_film(folder / "second.mp4", filmed(scenario), FILM_FPS)
        # Frames are not scaled down in the live run, so they are not here.
        command("calibrate", "--camera", first, "--set", "nodes.0.camera.width=1024", "--out", folder, "--overwrite")
        print(f"{'Frames a second':16}{'twin':>8}{'busy':>6}{'live':>8}{'error':>8}")
        for case in given.case or CASES:
            run = ["run", file, "--json", "--set", f"nodes.gate.calibration={folder}", *CASES[case]]
            live = json.loads(command(*run, "--camera", second, "--board", "host", "--duration", given.live_s))
            [node] = json.loads(command(*run))["nodes"]
            error = node["fps"] / live["fps"] - 1
            print(f"{case:16}{node['fps']:8.1f}{node['cpu_load']:6.0%}{live['fps']:8.1f}{error:+8.1%}", flush=True)
            if case == "whole-frames":  # the same work on any picture, so only the computer can make it differ
                then_ms = load_profile(str(folder / "board.toml")).work("detect_builtin_mpx").value * 512 * 288 / 1e6
                live_ms = 1000 * live["cpu_s_by_stage"]["detect"] / live["frames"]
                print(f"The detector took {then_ms:.1f} ms of CPU in the calibration, and {live_ms:.1f} ms live.")


if __name__ == "__main__":
    main()
