"""The files that the cases are given, each made from the seed when it is first asked for."""

import hashlib
import math
import subprocess
from functools import wraps

import cv2
import numpy as np
import tomlkit

from benchmarks.speed import sites

FPS = 8
CLIP_S = sites.Size().duration
_FFMPEG = ["ffmpeg", "-v", "error", "-y"]


def _kept(suffix):
    """The method writes to the path that it is given first. Its callers get that path, and it is written once."""

    def decorate(write):
        @wraps(write)
        def kept(self, *arguments):
            key = hashlib.sha256(repr((self.seed, arguments)).encode()).hexdigest()[:10]
            path = self.folder / f"{write.__name__}-{key}{suffix}"
            if not path.exists():
                write(self, draft := path.with_stem(f"draft-{path.stem}"), *arguments)
                draft.rename(path)
            return path

        return kept

    return decorate


class Inputs:
    def __init__(self, seed, folder):
        self.seed, self.folder = seed, folder
        folder.mkdir(parents=True, exist_ok=True)

    @_kept(".toml")
    def toml(self, path, keys):
        path.write_text(tomlkit.dumps(keys))

    def site(self, size, kind=sites.yard):
        return self.toml(kind(self.seed, size))

    @_kept(".mp4")
    def video(self, path, size):
        """H.264. One of another length is the usual clip cut or repeated, so that each frame is as hard."""
        if size.duration != CLIP_S:
            looped = ["-stream_loop", "-1", "-i", self.video(size._replace(duration=CLIP_S))]
            subprocess.run([*_FFMPEG, *looped, "-frames:v", str(FPS * size.duration), "-c", "copy", path], check=True)
            return
        from twin.world.sensor import Sensor

        (viewpoint, view), sensor = self._camera(size), Sensor(2, sites.stream(self.seed, "noise"))
        raw = ["-f", "rawvideo", "-pix_fmt", "bgr24", "-s", f"{view.width}x{view.height}", "-r", str(FPS), "-i", "-"]
        coding = ["-c:v", "libx264", "-preset", "superfast", "-bf", "0", "-pix_fmt", "yuv420p", "-threads", "1"]
        with subprocess.Popen([*_FFMPEG, *raw, *coding, path], stdin=subprocess.PIPE) as encoder:
            for frame in range(FPS * size.duration):
                encoder.stdin.write(sensor.expose(viewpoint.render(view, frame / FPS)).tobytes())
        assert not encoder.returncode, "ffmpeg failed"

    @_kept("")
    def images(self, path, size):
        """The frames of that video, as JPEG files."""
        path.mkdir(exist_ok=True)
        if size.duration == CLIP_S:
            subprocess.run([*_FFMPEG, "-i", self.video(size), "-q:v", "4", path / "%d.jpg"], check=True)
            return
        clip = self.images(size._replace(duration=CLIP_S))
        for frame in range(FPS * size.duration):
            (path / f"{frame + 1}.jpg").hardlink_to(clip / f"{frame % (FPS * CLIP_S) + 1}.jpg")

    @_kept(".txt")
    def detections(self, path, size):
        """MOTChallenge rows for that video: the true boxes, a pixel or so off."""
        (viewpoint, view), rng = self._camera(size._replace(duration=CLIP_S)), sites.stream(self.seed, "boxes")
        clip = [viewpoint.truth(view, frame / FPS) for frame in range(FPS * CLIP_S)]
        with path.open("w") as file:
            for frame in range(FPS * size.duration):
                for person in clip[frame % len(clip)]:
                    left, top, right, bottom = np.add(person.box, rng.normal(0, 0.7, 4))
                    box = f"{left:.1f},{top:.1f},{right - left:.1f},{bottom - top:.1f}"
                    print(f"{frame + 1},-1,{box},{rng.uniform(0.6, 0.95):.2f},-1,-1,-1", file=file)

    @_kept(".csv")
    def trajectories(self, path, size):
        rng, rows = sites.stream(self.seed, "trajectories"), []
        for name, person in enumerate(sites.yard(self.seed, size)["people"]):
            start_s, (first, last) = person["start"], np.array(person["path"])
            takes_s = math.dist(first, last) / person["speed_m_s"]
            times_s = np.arange(math.ceil(start_s * FPS), min(start_s + takes_s, size.duration) * FPS) / FPS
            places = first + np.outer((times_s - start_s) / takes_s, last - first)
            rows += np.column_stack([times_s, np.full(len(times_s), name), rng.normal(places, 0.03)]).tolist()
        np.savetxt(path, sorted(rows), "%.3f,%d,%.2f,%.2f", header="time_s,id,x_m,y_m", comments="")

    @_kept(".csv")
    def readings(self, path, size):
        """Of signal strength, one a second."""
        rng = sites.stream(self.seed, "readings")
        distances_m = rng.uniform(20, 2000, size.duration)
        rssis_dbm = rng.normal(-30 - 25 * np.log10(distances_m), 5)
        np.savetxt(path, np.c_[rssis_dbm, distances_m], "%.0f,%.1f", header="rssi,distance", comments="")

    @_kept("")
    def labelled_clips(self, path, size):
        """Laid out as the trajectory paper's two data sets, with a clip each whose second half is called abnormal."""
        frames = FPS * size.duration
        for name in ("ucsd_ped1", "umn"):
            (path / name).mkdir(parents=True, exist_ok=True)
            (path / name / "clip.mp4").hardlink_to(self.video(size))
            labels = f"clip,first_frame,last_frame,scene,unscored_frames\nclip,{frames // 2},{frames},1,0\n"
            (path / name / "labels.csv").write_text(labels)

    @_kept(".jpg")
    def panorama(self, path, pixels):
        """Blotches with a grain, in so many times 2048 x 1024 pixels."""
        rng, height = sites.stream(self.seed, "panorama"), round(1024 * math.sqrt(pixels))
        blotches = cv2.resize(rng.integers(40, 200, (32, 64, 3), np.uint8), (2 * height, height))
        cv2.imwrite(str(path), blotches + rng.integers(0, 20, blotches.shape, np.uint8))

    @_kept("")
    def cutouts(self, path, count):
        """Mottled discs, filed under the ten kinds."""
        rng, disc = (
            sites.stream(self.seed, "cutouts"),
            cv2.circle(np.zeros((400, 400), np.uint8), (200, 200), 190, 255, -1),
        )
        for number in range(count):
            (folder := path / sites.KINDS[number % len(sites.KINDS)]).mkdir(parents=True, exist_ok=True)
            mottle = cv2.resize(rng.integers(0, 256, (12, 12, 3), np.uint8), disc.shape)
            cv2.imwrite(str(folder / f"{number}.png"), np.dstack([mottle, disc]))

    def _camera(self, size):
        from actors.geometry import View
        from twin import Scenario
        from twin.world import World

        scenario = Scenario.model_validate(sites.yard(self.seed, size))
        node = scenario.nodes[0]
        return World.of(scenario).viewpoint(node.at), View(**size.picture, pose=node.patrol.pose)
