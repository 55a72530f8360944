"""The features that end by themselves: how a user calls each, at which size, and what shows that it did its work."""

import os
import sys
from functools import cache, partial
from pathlib import Path

from benchmarks.speed import sites
from benchmarks.speed.case import Case
from benchmarks.speed.inputs import FPS
from benchmarks.speed.meter import Failure
from benchmarks.speed.sites import AXES, Size
from benchmarks.speed.terminal import in_terminal


def prints(text, *words):
    def act(bench, _size):
        done = bench.command(*words)
        return done.did(text in done.output)

    return act


def new_site(bench, size):
    bench.forget_bakes()
    done = bench.bake(size.nodes)
    return done.did(done.summary["frames"])


def baked_site(bench, size, kind=sites.yard):
    bench.bake(size.nodes)
    return bench.site(size, kind)


def run(bench, size, kind=sites.yard):
    done = bench.command("run", baked_site(bench, size, kind), "--json")
    return done.did(done.summary["frames"])


def run_fast(bench, size):
    done = bench.command("run", bench.site(size, sites.quiet_hours), "--json")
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


def library(name, bench, site):
    done = bench.process([sys.executable, "-m", "benchmarks.speed.library_user", name, site])
    return done.did(int(done.output))


def step(bench, size):
    return library("step", bench, baked_site(bench, size, partial(sites.yard, patrol="adaptive")))


def loop(bench, size):
    return library("loop", bench, baked_site(bench, size))


def radios(bench, size):
    nodes = [{"at": sites.mast(bench.seed, number, size)["at"]} for number in range(size.nodes)]
    return library("radios", bench, bench.toml({"seed": bench.seed, "duration": size.duration, "nodes": nodes}))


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
    site = baked_site(bench, size._replace(duration=1), partial(sites.yard, patrol="sweep"))
    done = bench.command("coverage", site, "--watch", size.duration, "--out", "map", "--json")
    return done.did(size.duration * bool(done.summary["verdicts"]) * (done.folder / "map/coverage.png").exists())


def sweep(bench, size):
    """Its duration is its number of seeds."""
    vary = ["--vary", "nodes.*.detector.max_fps=2,4"][: 2 * (size.duration > 0)]
    done = bench.command("sweep", bench.site(size, sites.trials), *vary, "--seeds", size.duration or 1, "--out", "out")
    return done.did(len(list(done.folder.glob("out/runs/*.json"))))


def plan(bench, size):
    """Its duration is its number of seeds. Status 1 says that no design will do, which is an answer too."""
    boards = {"key": "nodes.*.board", "values": ["pi3", "pi4", "pi5"], "prices": [35, 55, 80]}
    rates = {"key": "nodes.*.detector.max_fps", "values": [2, 4]}
    brief = {"scenario": str(baked_site(bench, size, sites.trials)), "requirements": {"caught": 0.5}}
    brief |= {"choices": [boards, rates], "search": {"seeds": size.duration}, "confirm": {"seeds": size.duration}}
    done = bench.command("plan", bench.toml(brief), "--out", "out", "--json", statuses=(0, 1))
    return done.did(len(list(done.folder.glob("out/runs/*.json"))) * bool(done.summary["verdict"]))


def sampler_paper(bench, size):
    """Its duration is its number of passes."""
    seeds = ["--first-seed", bench.seed, "--seeds", 1, "--stepped-seeds", 0, "--passes", size.duration]
    done = bench.command("study", "sampler-paper", *seeds, "--windows", 3, "--sigmas", 0.5, "--jobs", 1, "--out", "out")
    return done.did(size.duration * ((done.folder / "out/trials.csv").read_text().count("\n") - 1))


def trajectory_paper(bench, size):
    ssd = Path(os.environ.get("PTZ_TWIN_DATA", "."), "models/ssd_mobilenet_v1.onnx").absolute()
    if not ssd.exists():
        raise Failure("the paper's detector is missing: set PTZ_TWIN_DATA to the folder that holds models/")
    done = bench.command("study", "trajectory-paper", bench.labelled_clips(size), "--detector", ssd, "--json")
    return done.did(len(done.summary["tables"]))


def fit(bench, size):
    done = bench.command("fit", bench.readings(size), "--json")
    return done.did(done.summary["readings"])


def provision(bench, size):
    done = bench.command("provision", bench.site(size))
    return done.did(len(list(done.folder.glob("deploy/nodes/*/settings.json"))) == size.nodes)


_YARD, _BRIEF, _CLIP = "20 s, 3 in view", "10 s, 3 in view", "160 frames, 3 in view"
_FOOTAGE, _BUT_PIXELS = ("duration", "people", "pixels"), ("duration", "people", "nodes")
_DAY_AND_LEAST = Size(86400, nodes=10), Size(1, nodes=10)
CASES = [
    Case("help", "`--help`", "", prints("Usage", "--help"), least=None),
    Case("init", "`init`", "", prints("Wrote", "init"), least=None),
    Case("airtime", "`airtime`", "", prints(" ms", "airtime"), least=None),
    Case("board", "`board`", "", prints("watts", "board"), least=None),
    Case("fit", "`fit`", "20,000 readings", fit, ("duration",), Size(20_000), Size(50)),
    Case("provision", "`provision`", "3 nodes", provision, ("nodes",), Size(nodes=3), None),
    Case("new", "`run`, a new site", "Its first second", new_site, ("nodes",), Size(1), None),
    Case("run", "`run`", _YARD, run, AXES),
    Case("night", "`run`, a wild night", _BRIEF, partial(run, kind=sites.night), AXES, Size(10)),
    Case("objects", "`run`, objects", "20 s, 3 objects", partial(run, kind=sites.strewn), AXES),
    Case("fast", "`run`, fast mode", "30 min, 6 passers-by", run_fast, _BUT_PIXELS, Size(1800)),
    Case("save", "`run` with `--out --video`", _YARD, run_and_save, AXES),
    Case("replay", "`replay`", "That run", replay, _BUT_PIXELS),
    Case("report", "`report`", "That run", report, AXES),
    Case("tui", "`tui`, at top speed", _BRIEF, tui, AXES, Size(10)),
    Case("python", "Python: `Simulation`, adaptive patrol", _BRIEF, step, AXES, Size(10)),
    Case("loop", "Python: `run` in a loop", "3 seeds of 1 s", loop, ("duration",), Size(3)),
    Case("radios", "Python: `run_radios`", "1 day, 10 nodes", radios, ("duration", "nodes"), *_DAY_AND_LEAST),
    Case("video", "`watch`, H.264", _CLIP, watch_video, _FOOTAGE),
    Case("images", "`watch`, JPEG files", _CLIP, watch_images, _FOOTAGE),
    Case("detections", "`watch`, given detections", _CLIP, watch_detections, _FOOTAGE),
    Case("paths", "`watch`, trajectories", "5 min, 3 about", watch_trajectories, _FOOTAGE[:2], Size(300)),
    Case("learn", "`learn`", _CLIP, learn, _FOOTAGE, least=Size(duration=3)),
    Case("coverage", "`coverage`", "90 s of a sweep", coverage, ("duration", "pixels", "nodes"), Size(90), Size(10)),
    Case("sweep", "`sweep`", "2 designs, 2 seeds", sweep, _BUT_PIXELS, Size(2, people=1), Size(0, people=0)),
    Case("plan", "`plan`", "6 designs, 1 seed", plan, ("duration",), Size(1, people=1), None),
    Case("sampler", "`study sampler-paper`", "3 samplers, 1 pass", sampler_paper, ("duration",), Size(1), None),
    Case("paper", "`study trajectory-paper`", "2 clips of 5 s", trajectory_paper, (), Size(5), None),
]
