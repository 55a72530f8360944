"""Builds the actors and jobs that turn frames into tracks and scores."""

from functools import lru_cache

from actors.actor import Actor
from actors.errors import InputError
from actors.messages import Scored
from actors.objects.search import FrameDone
from actors.ports import Job
from actors.settings import file_stamp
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
from actors.vision.jobs import ChangeJob, DescribeJob, DetectJob, LookCloserJob, NobodyJob, PictureMotionJob
from twin import plugins
from twin.assembly.knowledge import Knowledge
from twin.assembly.searching import search, search_actors
from twin.checked import CheckedDetector, CheckedTracker
from twin.runtime.station import Software
from twin.scenario.node import Node


def perception(
    node: Node, known: Knowledge, *, period_s: float, detect_job: Job | None = None, seed: int = 0
) -> Software:
    """From frames to tracks, scores and sightings. A `detect_job` answers in the detector's place, for every frame.

    With people off, each frame still yields its `Tracks` and `Scored`, with nobody in them.
    """
    people, objects = node.search.people, search(node, known, seed)
    jobs: list[Job] = [ChangeJob(), PictureMotionJob(), *objects.jobs]
    actors = perceiving_actors(node, known, period_s=period_s, own_detector=detect_job is None)
    if not people:
        detect_job = NobodyJob()
    elif detect_job is None:
        detector = detector_of(node)
        detect_job = DetectJob(detector)
        jobs += [LookCloserJob(detector)] if isinstance(detector, OnnxDetector) else []
    if people and (model := node.appearance.model) != "none":
        jobs.append(DescribeJob(_encoder(model, node.detector.threads, file_stamp(model))))
    jobs += [detect_job, ScoreJob(Scorer(Usual.load(node.usual) if node.usual else None), learned=bool(node.usual))]
    return Software(actors, jobs)


def perceiving_actors(node: Node, known: Knowledge, *, period_s: float, own_detector: bool = True) -> dict[str, Actor]:
    """Without their jobs, so no network is loaded."""
    people, objects, calibration = node.search.people, search_actors(node, known), _calibration(node, known)
    own, appearance = people and own_detector, people and node.appearance.model != "none"
    scores_pixels = node.behaviours.method != "paper" and (people or node.usual)
    return {
        "detector": DetectorActor(
            period_s=period_s,
            skip_still=own and node.detector.skip_still,
            look_closer=own and node.detector.look_closer,
            done=FrameDone if objects else Scored,
        ),
        "track": TrackerActor(
            _tracker(node, calibration),
            calibration,
            appearance=appearance,
            picture_motion=people and isinstance(calibration, GuessedMount) and node.tracker.kind != "paper",
        ),
        "strangeness": ScoreActor() if scores_pixels else TrackScoreActor(Regularity()),
        **objects,
    }


def detector_of(node: Node) -> Detector:
    settings = node.detector
    if settings.kind != "onnx":
        return CheckedDetector(plugins.build(settings.kind, settings.group, Detector, settings.options))
    detector = _detector(settings.model, settings.nms_overlap, settings.threads, file_stamp(settings.model))
    if node.preset == "paper" and detector.family != "ssd":
        raise InputError(
            'preset "paper" runs on SSD MobileNet, which is not shipped: give its ONNX file as detector.model, '
            "or with --detector. docs/models.md says where it is published"
        )
    return detector


@lru_cache(4)
def _detector(model: str, nms_overlap: float, threads: int, stamp: object) -> OnnxDetector:
    return load_detector(model, nms_overlap=nms_overlap, threads=threads)


@lru_cache(4)
def _encoder(model: str, threads: int, stamp: object) -> Encoder:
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
