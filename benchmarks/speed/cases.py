"""The features that end by themselves, each with its usual size."""

from functools import partial

from benchmarks.speed import calls, sites
from benchmarks.speed.case import Case
from benchmarks.speed.sites import AXES, Size

_YARD, _BRIEF, _CLIP = "20 s, 3 in view", "10 s, 3 in view", "160 frames, 3 in view"
_ONE_CAMERA, _NO_CAMERA = ("nodes",), ("pixels", "nodes")


def _constant(name, says, word):
    return Case(name, f"`{word}`", "", calls.prints(says, word), least=None, lacks=AXES)


CASES = [
    _constant("help", "Usage", "--help"),
    _constant("init", "Wrote", "init"),
    _constant("airtime", " ms", "airtime"),
    _constant("board", "watts", "board"),
    Case("fit", "`fit`", "20,000 readings", calls.fit, Size(20_000), Size(50), ("people", *_NO_CAMERA)),
    Case("provision", "`provision`", "3 nodes", calls.provision, Size(nodes=3), None),
    Case("new", "`run`, a new site", "Its first second", calls.new_site, Size(1), None),
    Case("run", "`run`", _YARD, calls.run),
    Case("night", "`run`, a wild night", _BRIEF, partial(calls.run, kind=sites.night), Size(10)),
    Case("objects", "`run`, objects", "20 s, 3 objects", partial(calls.run, kind=sites.strewn)),
    Case("fast", "`run`, fast mode", "30 min, 6 passers-by", calls.run_fast, Size(1800)),
    Case(
        "traffic",
        "`run`, fast mode, `traffic`",
        "5 h, 150 passers-by",
        partial(calls.run_fast, kind=sites.roadside),
        Size(5 * 3600, people=30),
    ),
    Case("save", "`run` with `--out --video`", _YARD, calls.run_and_save),
    Case("replay", "`replay`", "That run", calls.replay),
    Case("report", "`report`", "That run", calls.report),
    Case("tui", "`tui`, at top speed", _BRIEF, calls.tui, Size(10)),
    Case("python", "Python: `Simulation`, adaptive patrol", _BRIEF, calls.step, Size(10)),
    Case("loop", "Python: `run` in a loop", "3 seeds of 1 s", calls.loop, Size(3)),
    Case(
        "radios",
        "Python: `run_radios`",
        "1 day, 10 nodes, 100 alerts",
        calls.radios,
        Size(86400, 10, nodes=10),
        Size(1, nodes=10),
        ("pixels",),
    ),
    Case("video", "`watch`, H.264", _CLIP, calls.watch_video, lacks=_ONE_CAMERA),
    Case("images", "`watch`, JPEG files", _CLIP, calls.watch_images, lacks=_ONE_CAMERA),
    Case("detections", "`watch`, given detections", _CLIP, calls.watch_detections, lacks=_ONE_CAMERA),
    Case("paths", "`watch`, trajectories", "5 min, 3 about", calls.watch_trajectories, Size(300), lacks=_NO_CAMERA),
    Case("learn", "`learn`", _CLIP, calls.learn, least=Size(duration=3), lacks=_ONE_CAMERA),
    Case("coverage", "`coverage`", "90 s of a sweep", calls.coverage, Size(90), Size(10)),
    Case("sweep", "`sweep`, fast mode", "2 designs, 2 seeds", calls.sweep, Size(2, people=1), Size(0, people=0)),
    Case("full", "`sweep`, full mode", "2 designs, 1 seed, 3 s", calls.sweep_in_full, Size(1), Size(0)),
    Case("plan", "`plan`", "6 designs, 1 seed", calls.plan, Size(1, people=1), None),
    Case(
        "sampler",
        "`study sampler-paper`",
        "3 samplers, 3 windows, 1 pass",
        calls.sampler_paper,
        Size(1),
        None,
        _NO_CAMERA,
    ),
    Case(
        "photos",
        "`study sampler-paper`, on photographs",
        "The same, 3 cut-outs, 2 Mpx",
        calls.sampler_paper_on_photographs,
        Size(1),
        None,
        _ONE_CAMERA,
    ),
    Case("paper", "`study trajectory-paper`", "2 clips of 2 s", calls.trajectory_paper, Size(2), None, _ONE_CAMERA),
]
