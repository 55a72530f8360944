"""Parate, Bhurchandi and Kothari, "Anomaly Detection in Residential Video Surveillance on Edge Devices in IoT
Framework": Eq. 5 and Tables II to IV, beside what the twin gives."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import count, product
from pathlib import Path
from statistics import median

import numpy as np

from actors.actor import Message
from actors.arrays import Floats
from actors.geometry import View
from actors.messages import Tracks
from actors.strangeness import Regularity
from actors.tracking.ground import Ground
from actors.tracking.mount import KnownMount
from actors.tracking.paper_tracker import PaperTracker
from actors.tracking.tracker import Observation
from actors.vision.appearance import Encoder, load_encoder
from actors.vision.detector import Detector, suppress
from hardware.footage.video import VideoFile
from scenarios.studies.clips import Clip, auc, read_clips, watch_in_folds, watched_scores
from scenarios.studies.tables import Table
from twin import InputError, Node, Person, Scenario, Simulation
from twin.assembly.seeing import detector_of
from twin.runtime.station import Progress

SETS = {"ucsd_ped1": "UCSD Ped1", "umn": "UMN"}
Setting = tuple[str, float, float]  # the encoder's input, the cosine gate and the NMS overlap
BEST: Setting = ("64x32", 0.9, 0.3)
GRID: list[Setting] = list(product(("128x64", "64x32"), (0.6, 0.9), (0.3, 0.6, 0.9)))

# As published. Table III is in the order of `GRID`.
EQ_5_FPS = {1: 8, 2: 6, 5: 3.5, 8: 2.5}
TABLE_II_MS = {"pi4-1900": (92, 38, 4), "pi4-movidius": (73, 31, 3)}
TABLE_III = {
    "ucsd_ped1": (0.892, 0.921, 0.873, 0.925, 0.848, 0.802, 0.885, 0.913, 0.838, 0.918, 0.851, 0.835),
    "umn": (0.923, 0.895, 0.931, 0.927, 0.891, 0.886, 0.931, 0.917, 0.891, 0.936, 0.872, 0.882),
}
TABLE_IV = {
    "Xu et al. 2018": (0.781, 0.816),
    "Xue and Wu 2020": (0.863, 0.872),
    "Nawaratne et al. 2019": (0.890, 0.912),
    "Luo et al. 2017": (0.772, 0.785),
    "Parate et al.": (0.918, 0.936),
}


def study(
    folder: Path, ssd: Path | None = None, encoder_128: Path | None = None, progress: Progress | None = None
) -> list[Table]:
    """`folder` holds ucsd_ped1 and umn, itself or under data/. `ssd` defaults to its models/ssd_mobilenet_v1.onnx."""
    root = folder / "data" if (folder / "data").is_dir() else folder
    if missing := [name for name in SETS if not (root / name / "labels.csv").is_file()]:
        raise InputError(f"there is no {root / missing[0] / 'labels.csv'}: give the folder that holds the clips")
    ssd = ssd or root.absolute().parent / "models/ssd_mobilenet_v1.onnx"
    if not ssd.is_file():
        raise InputError(f"there is no {ssd}: give the paper's detector with --detector (see docs/models.md)")
    node = Node.model_validate({"preset": "paper", "detector": {"model": str(ssd), "nms_overlap": 1}})
    detector = detector_of(node)
    encoders = {"64x32": load_encoder()} | ({"128x64": load_encoder(str(encoder_128))} if encoder_128 else {})
    clips, steps = {name: read_clips(root / name) for name in SETS}, count(1)

    def tick() -> None:
        if progress:
            progress(next(steps), 2 * sum(map(len, clips.values())))

    timing = _timing_tables(ssd)
    grids = {name: _grid_aucs(own, detector, encoders, tick) for name, own in clips.items()}
    defaults = [_default_auc(own, tick) for own in clips.values()]
    return [*timing, _table_iii(grids), _table_iv(grids, defaults, clips)]


def frame_times_ms(board: str, ssd: Path) -> dict[int, float]:
    """The simulated time from frame to frame, by how many people the frame held, as eight arrive one by one."""
    people = [
        Person(does="loitering", start=n, at=(n % 4 * 1.6 - 2.6 + n // 4 * 0.8, 7.5 + n // 4 * 2.5)) for n in range(8)
    ]
    camera = {"width": 480, "height": 360, "fps": 240}  # so fast that the node never waits for it
    node = {"board": board, "preset": "paper", "camera": camera, "patrol": {"tilt_deg": -26}}
    node["detector"] = {"model": str(ssd), "max_fps": 120}
    simulation = Simulation(Scenario.model_validate({"duration": 15, "nodes": [node], "people": people}))
    ends_s: list[float] = []
    times_ms: defaultdict[int, list[float]] = defaultdict(list)

    def observe(now_s: float, node: str, message: Message) -> None:
        if isinstance(message, Tracks):
            times_ms[len(message.tracks)] += [1000 * (now_s - before_s) for before_s in ends_s[-1:]]
            ends_s.append(now_s)

    simulation.observers.append(observe)
    simulation.run()
    return {people: median(times) for people, times in sorted(times_ms.items()) if times}


def _timing_tables(ssd: Path) -> list[Table]:
    times_ms = {board: frame_times_ms(board, ssd) for board in TABLE_II_MS}
    twin_ms = times_ms["pi4-1900"]
    fitted = "These boards' profiles are taken from Table II, so this is a calibration, not a validation. "
    rates = Table(
        "Eq. 5: frames a second on a Pi 4B at 1900 MHz",
        ("People", "Published", "By Eq. 5", "Twin"),
        [
            (str(n), fps, round(1000 / (96 + 38 * n), 1), round(1000 / twin_ms[n], 1) if n in twin_ms else None)
            for n, fps in EQ_5_FPS.items()
        ],
        fitted + "The twin also pays for decoding.",
    )
    rows: list[tuple[str | float | None, ...]] = []
    for board, (detect_ms, encode_ms, associate_ms) in TABLE_II_MS.items():
        each_ms, frame_ms = np.polyfit(list(times_ms[board]), list(times_ms[board].values()), 1).tolist()
        rows.append((board, detect_ms + associate_ms, round(frame_ms), encode_ms, round(each_ms)))
    headings = ("Board", "OD + TA, published", "Twin", "FE a person, published", "Twin")
    note = "The twin's are the intercept and slope of its time for a frame against the people in it."
    return [rates, Table("Table II: milliseconds without and with a Movidius stick", headings, rows, note)]


def _grid_scores(clip: Clip, detector: Detector, encoders: Mapping[str, Encoder]) -> dict[Setting, Floats]:
    """The `paper` preset at every setting. The networks run once for all of them."""
    grid = [setting for setting in GRID if setting[0] in encoders]
    # The regularity score is taken in the image, so any mount serves.
    chains = {s: (PaperTracker(max_cosine_distance=s[1]), Ground(KnownMount((0, 0, 5))), Regularity()) for s in grid}
    scores = {setting: np.zeros(len(clip.abnormal)) for setting in grid}
    for number, time_s, image in VideoFile(clip.video).pictures(1):
        view, found = View(image.shape[1], image.shape[0]), detector.detect(image)
        found = found[list(PaperTracker().doubts(Observation(time_s, view, found)))]
        looks = {
            size: dict(zip(map(bytes, found), encoder.encode(image, found), strict=True))
            for size, encoder in encoders.items()
        }
        for setting, (tracker, ground, regularity) in chains.items():
            seen = Observation(time_s, view, suppress(found, setting[2]))
            matches = tracker.update(seen, {row: looks[setting[0]][bytes(box)] for row, box in enumerate(seen.boxes)})
            scores[setting][number - 1 : number] = regularity.score(time_s, ground.place(seen, matches)[0])
    return scores


def _grid_aucs(
    clips: Sequence[Clip], detector: Detector, encoders: Mapping[str, Encoder], tick: Callable[[], None]
) -> dict[Setting, float]:
    scores = []
    for clip in clips:
        scores.append(_grid_scores(clip, detector, encoders))
        tick()
    return {setting: round(auc(clips, [own[setting] for own in scores]), 3) for setting in scores[0]}


def _default_auc(clips: Sequence[Clip], tick: Callable[[], None]) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        for _ in watch_in_folds(clips, Path(scratch)):
            tick()
        return round(auc(clips, [watched_scores(clip, Path(scratch)) for clip in clips]), 3)


def _table_iii(grids: Mapping[str, Mapping[Setting, float]]) -> Table:
    rows: list[tuple[str | float | None, ...]] = [
        (*map(str, setting), *(cell for name in SETS for cell in (TABLE_III[name][row], grids[name].get(setting))))
        for row, setting in enumerate(GRID)
    ]
    headings = ("Encoder", "Cosine", "NMS", "Ped1, published", "Here", "UMN, published", "Here")
    note = "The paper's own method. SSD MobileNet suppresses overlaps above 0.6 itself, so 0.9 changes little."
    lacking = " The 128x64 rows need --encoder, which training/ builds." * (GRID[0] not in grids["umn"])
    return Table("Table III: frame-level AUC", headings, rows, note + lacking)


def _table_iv(
    grids: Mapping[str, Mapping[Setting, float]], defaults: Sequence[float], clips: Mapping[str, Sequence[Clip]]
) -> Table:
    rows: list[tuple[str | float | None, ...]] = [(name, "published", *aucs) for name, aucs in TABLE_IV.items()]
    rows.append(("Parate et al.'s method", "here", *(grids[name][BEST] for name in SETS)))
    rows.append(("ptz-twin's default, with a learned view", "here", *defaults))
    used = " ".join(f"{SETS[name]}: {', '.join(clip.video.stem for clip in own)}." for name, own in clips.items())
    note = f"Clips used here. {used} The published figures rest on other clips and labels, so they are a guide only."
    return Table("Table IV: frame-level AUC against other methods", ("Method", "Figure", *SETS.values()), rows, note)
