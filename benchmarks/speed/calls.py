"""The features that end by themselves: how a user calls each, and what shows that it did its work."""

import os
import sys
from functools import cache, partial
from pathlib import Path

from benchmarks.speed import sites
from benchmarks.speed.inputs import FPS
from benchmarks.speed.meter import Failure
from benchmarks.speed.terminal import in_terminal


def prints(text, *words):
    def act(bench, _size):
        done = bench.command(*words)
        return done.did(text in done.output)

    return act


def new_site(bench, size):
    bench.forget_bakes()
    done = bench.command("run", bench.site(size), "--json")
    bench.baked = size.nodes
    return done.did(done.summary["frames"])


def baked_site(bench, size, kind=sites.yard):
    bench.bake(size.nodes)
    return bench.site(size, kind)


@cache
def _warm(bench, site):
    """A second of it, so that no timed call pays for what is baked only once."""
    bench.command("run", site, "--duration", 1, "--json")


def fast_site(bench, size, kind=sites.trials):
    _warm(bench, bench.site(sites.Size(1, 0, nodes=size.nodes), sites.quiet_hours))
    return bench.site(size, kind)


def run(bench, size, kind=sites.yard):
    done = bench.command("run", baked_site(bench, size, kind), "--json")
    return done.did(done.summary["frames"])


def run_fast(bench, size, kind=sites.quiet_hours):
    done = bench.command("run", fast_site(bench, size, kind), "--json")
    return done.did(done.summary["frames"] * done.summary["fast"])


@cache
def _saved_run(bench, size):
    return bench.command("run", baked_site(bench, size), "--out", "run", "--video", "--json")


def run_and_save(bench, size):
    done = _saved_run(bench, size)
    videos = [path for path in done.folder.glob("run/video*.mp4") if path.stat().st_size]
    return done.did(done.summary["frames"] * (len(videos) == size.nodes))


def replay(bench, size):
    done = bench.command("replay", _saved_run(bench, size).folder / "run", "--json")
    return done.did(sum(actor["turns"] for actor in done.summary["actors"]))


def report(bench, size):
    saved = _saved_run(bench, size)
    done = bench.command("report", saved.folder / "run", "--overwrite")
    return done.did(saved.summary["frames"] * ("</html>" in (saved.folder / "run/report.html").read_text()))


def tui(bench, size):
    done = in_terminal(bench, "tui", baked_site(bench, size), "--speed", "max", "--quit-at-end")
    return done.did(size.duration * ("mast0" in done.output and "digest" in done.output.lower()))


def library(name, bench, *arguments):
    done = bench.process([sys.executable, "-m", "benchmarks.speed.library_user", name, *arguments])
    return done.did(int(done.output))


def step(bench, size):
    return library("step", bench, baked_site(bench, size, partial(sites.yard, patrol="adaptive")))


def loop(bench, size):
    return library("loop", bench, baked_site(bench, size))


def radios(bench, size):
    """Its people are each node's alerts a day."""
    nodes = [{"at": sites.mast(bench.seed, number, size)["at"]} for number in range(size.nodes)]
    site = bench.toml({"seed": bench.seed, "duration": size.duration, "nodes": nodes})
    return library("radios", bench, site, size.people)


def watch(bench, size, source, *options):
    site = bench.site(size._replace(duration=1, people=0))
    done = bench.command("watch", source, "--site", site, "--out", "seen", "--json", *options)
    return done.did(done.summary["frames"] * bool((done.folder / "seen/tracks.txt").stat().st_size))


def watch_video(bench, size):
    return watch(bench, size, bench.video(size))


def watch_images(bench, size):
    return watch(bench, size, bench.images(size), "--set", f"camera.fps={FPS}")


def watch_detections(bench, size):
    return watch(bench, size, bench.video(size), "--detections", bench.detections(size))


def watch_trajectories(bench, size):
    return watch(bench, size, bench.trajectories(size))


def learn(bench, size):
    done = bench.command("learn", bench.video(size), "--out", "yard.usual")
    return done.did(int(done.output.split()[2]) * (done.folder / "yard.usual").exists())


def coverage(bench, size):
    fast_site(bench, size)
    site = baked_site(bench, size._replace(duration=1), partial(sites.yard, patrol="sweep"))
    done = bench.command("coverage", site, "--watch", size.duration, "--out", "map", "--json")
    return done.did(size.duration * bool(done.summary["verdicts"]) * (done.folder / "map/coverage.png").exists())


def sweep(bench, size, site=fast_site):
    """Its duration is its number of seeds."""
    vary = ["--vary", "nodes.*.detector.max_fps=2,4"][: 2 * (size.duration > 0)]
    done = bench.command("sweep", site(bench, size), *vary, "--seeds", size.duration or 1, "--out", "out")
    return done.did(len(list(done.folder.glob("out/runs/*.json"))))


def sweep_in_full(bench, size):
    return sweep(bench, size, lambda bench, size: baked_site(bench, size._replace(duration=3 if size.duration else 1)))


def plan(bench, size):
    """Its duration is its number of seeds. Status 1 says that no design will do, which is an answer too."""
    bench.bake(size.nodes)
    boards = {"key": "nodes.*.board", "values": ["pi3", "pi4", "pi5"], "prices": [35, 55, 80]}
    rates = {"key": "nodes.*.detector.max_fps", "values": [2, 4]}
    brief = {"scenario": str(fast_site(bench, size)), "requirements": {"caught": 0.5}}
    brief |= {"choices": [boards, rates], "search": {"seeds": size.duration}, "confirm": {"seeds": size.duration}}
    done = bench.command("plan", bench.toml(brief), "--out", "out", "--json", statuses=(0, 1))
    return done.did(len(list(done.folder.glob("out/runs/*.json"))) * bool(done.summary["verdict"]))


def sampler_paper(bench, size, *options, windows=None):
    """Its duration is its number of passes, and its people are its windows."""
    _warm(bench, "yard-objects")
    seeds = ["--first-seed", bench.seed, "--seeds", 1, "--stepped-seeds", 0, "--passes", size.duration]
    arms = ["--windows", windows or size.people, "--sigmas", 0.5]
    done = bench.command("study", "sampler-paper", *seeds, *arms, *options, "--jobs", 1, "--out", "out")
    return done.did(size.duration * ((done.folder / "out/trials.csv").read_text().count("\n") - 1))


def sampler_paper_on_photographs(bench, size):
    """Its people are the cut-outs to choose from, and its pixels are the panorama's."""
    own = ["--panorama", bench.panorama(size.pixels), "--cutouts", bench.cutouts(size.people)]
    return sampler_paper(bench, size, *own, windows=3)


def trajectory_paper(bench, size):
    ssd = Path(os.environ.get("PTZ_TWIN_DATA", "."), "models/ssd_mobilenet_v1.onnx").absolute()
    if not ssd.exists():
        raise Failure("the paper's detector is missing: set PTZ_TWIN_DATA to the folder that holds models/")
    _warm(bench, bench.toml({"seed": 0}))
    done = bench.command("study", "trajectory-paper", bench.labelled_clips(size), "--detector", ssd, "--json")
    return done.did(size.duration * len(done.summary["tables"]))


def fit(bench, size):
    done = bench.command("fit", bench.readings(size), "--json")
    return done.did(done.summary["readings"])


def provision(bench, size):
    done = bench.command("provision", bench.site(size))
    return done.did(size.duration * (len(list(done.folder.glob("deploy/nodes/*/settings.json"))) == size.nodes))
