"""Builds a node's actors and jobs from its settings. The twin, `watch` and a real node all get them here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from actors.actor import Actor
from actors.behaviours.actor import BehaviourActor
from actors.behaviours.circling import Circling
from actors.behaviours.dispersion import Dispersion
from actors.behaviours.example import Template
from actors.behaviours.fence_jump import FenceJump
from actors.behaviours.gathering import Gathering
from actors.behaviours.loitering import Loitering
from actors.behaviours.paper import AgainstAverage
from actors.behaviours.running import Running
from actors.behaviours.scene import Behaviour
from actors.behaviours.zones import Area, Tripwire
from actors.errors import InputError
from actors.patrol import Fixed, Patrol, Spin, Sweep
from actors.ports import Job
from actors.schedule import Location
from actors.strangeness import Regularity, ScoreActor, ScoreJob, TrackScoreActor
from actors.tracking.actor import TrackerActor
from actors.tracking.mount import Calibration, GuessedMount, KnownMount, SurveyedView
from actors.tracking.paper_tracker import PaperTracker
from actors.tracking.site_tracker import SiteTracker
from actors.tracking.tracker import Tracker
from actors.usual.model import Usual
from actors.usual.scoring import Scorer
from actors.vision.actor import DetectorActor
from actors.vision.appearance import Encoder, load_encoder
from actors.vision.detector import Detector, OnnxDetector, load_detector
from actors.vision.jobs import ChangeJob, DescribeJob, DetectJob, LookCloserJob, PictureMotionJob
from actors.zone import Zone
from twin import plugins
from twin.checked import CheckedBehaviour, CheckedDetector, CheckedPatrol, CheckedTracker
from twin.runtime.station import Software
from twin.scenario.node import Node


@dataclass(frozen=True, slots=True)
class Knowledge:
    """What a node has been told of its site. It includes nothing about the people."""

    zones: Sequence[Zone]
    location: Location | None
    mount_known: bool = True


def perception(node: Node, known: Knowledge, *, period_s: float, detect_job: Job | None = None) -> Software:
    """From frames to tracks and scores. A `detect_job` answers in the detector's place, for every frame."""
    jobs: list[Job] = [ChangeJob(), PictureMotionJob()]
    own = detect_job is None
    if detect_job is None:
        detector = detector_of(node)
        detect_job = DetectJob(detector)
        jobs += [LookCloserJob(detector)] if isinstance(detector, OnnxDetector) else []
    if appearance := node.appearance.model != "none":
        jobs.append(DescribeJob(_encoder(node.appearance.model, node.detector.threads, _stamp(node.appearance.model))))
    jobs += [detect_job, ScoreJob(Scorer(Usual.load(node.usual) if node.usual else None), learned=bool(node.usual))]
    calibration = _calibration(node, known)
    actors: dict[str, Actor] = {
        "detector": DetectorActor(
            period_s=period_s,
            skip_still=own and node.detector.skip_still,
            look_closer=own and node.detector.look_closer,
        ),
        "track": TrackerActor(
            _tracker(node, calibration),
            calibration,
            appearance=appearance,
            picture_motion=isinstance(calibration, GuessedMount) and node.tracker.kind != "paper",
        ),
        "strangeness": TrackScoreActor(Regularity()) if node.behaviours.method == "paper" else ScoreActor(),
    }
    return Software(actors, jobs)


def detector_of(node: Node) -> Detector:
    settings = node.detector
    if settings.kind != "onnx":
        return CheckedDetector(plugins.build(settings.kind, settings.group, Detector, settings.options))
    detector = _detector(settings.model, settings.nms_overlap, settings.threads, _stamp(settings.model))
    if node.preset == "paper" and detector.family != "ssd":
        raise InputError(
            'preset "paper" runs on SSD MobileNet, which is not shipped: give its ONNX file as detector.model, '
            "or with --detector. docs/models.md says where it is published"
        )
    return detector


def _stamp(model: str) -> int:
    """Loaded networks are shared between nodes and runs, until their file changes."""
    return Path(model).stat().st_mtime_ns if Path(model).is_file() else 0


@lru_cache(4)
def _detector(model: str, nms_overlap: float, threads: int, stamp: int) -> OnnxDetector:
    return load_detector(model, nms_overlap=nms_overlap, threads=threads)


@lru_cache(4)
def _encoder(model: str, threads: int, stamp: int) -> Encoder:
    return load_encoder(model, threads=threads)


def _calibration(node: Node, known: Knowledge) -> Calibration:
    if node.landmarks:
        return SurveyedView(node.landmarks)
    return (
        KnownMount(node.at) if known.mount_known else GuessedMount(lens_known="fov_deg" in node.camera.model_fields_set)
    )


def _tracker(node: Node, calibration: Calibration) -> Tracker:
    settings = node.tracker
    if settings.kind == "site":
        height_m = node.at[2] if isinstance(calibration, KnownMount) else None
        return SiteTracker(mount_height_m=height_m, memory_s=settings.memory)
    if settings.kind == "paper":
        return PaperTracker(
            motion_weight=settings.motion_weight,
            max_cosine_distance=settings.max_cosine_distance,
            lifetime_s=settings.lifetime,
        )
    return CheckedTracker(plugins.build(settings.kind, settings.group, Tracker, settings.options))


def behaviours(node: Node, known: Knowledge) -> BehaviourActor:
    settings = node.behaviours
    # A jump is asked first, since it explains the dash that it looks like.
    moves: list[Behaviour] = [FenceJump(settings.jump_lift_m), Running(settings.running_m_s)]
    rules: list[Behaviour] = [
        *([AgainstAverage(settings.off)] if settings.method == "paper" else moves),
        Gathering(settings.crowd),
        Dispersion(settings.crowd),
        Loitering(settings.loitering_after),
        Circling(settings.circling_laps),
    ]
    rules = [rule for rule in rules if not set(rule.kinds) <= set(settings.off)]
    rules += [(Tripwire if zone.line else Area)(zone, known.location) for zone in known.zones if not zone.ignore]
    rules += [Template(example) for example in settings.examples]
    for part in settings.custom:
        custom = plugins.build(part.kind, part.group, Behaviour, part.options)
        rules.append(CheckedBehaviour(custom, [zone.name for zone in known.zones]))
    ignored = [zone for zone in known.zones if zone.ignore]
    return BehaviourActor(rules, ignored, known.location, unusual=node.usual is not None)


def patrol(node: Node) -> Patrol:
    settings = node.patrol
    if settings.kind == "fixed":
        return Fixed(settings.pose)
    if settings.kind == "sweep":
        between_deg = settings.between_deg or node.head.pan_limits_deg
        if between_deg is None:
            return Spin(settings.pose, settings.speed_deg_s)
        return Sweep(settings.pose, between_deg, settings.speed_deg_s)
    return CheckedPatrol(plugins.build(settings.kind, settings.group, Patrol, settings.options))
