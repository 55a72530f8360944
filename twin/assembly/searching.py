"""Builds the search for objects."""

from functools import lru_cache

from actors.actor import Actor
from actors.objects.alerting import SightingActor
from actors.objects.classifier import Classifier, Scaling, load_classifier
from actors.objects.compass import Compass
from actors.objects.kinds import Kinds
from actors.objects.memory import MemorySampler
from actors.objects.mixture import Mixture, Uniform
from actors.objects.search import SearchActor, SearchJob
from actors.objects.windows import Sampler
from actors.settings import file_stamp
from actors.tracking.mount import KnownMount, SurveyedView
from twin import plugins
from twin.assembly.knowledge import Knowledge
from twin.checked import CheckedSampler
from twin.runtime.station import Software
from twin.scenario.node import Node
from twin.streams import stream


def search(node: Node, known: Knowledge, seed: int) -> Software:
    settings = node.search
    if not settings.kinds:
        return Software({})
    posed = known.mount_known or bool(node.landmarks)
    # Nothing is known of a plug-in's speed, so it pays what the default does.
    own_work = {} if settings.sampler.kind in ("uniform", "mixture") else {"panorama": 1}
    job = SearchJob(
        _sampler(node),
        classifier_of(node),
        Kinds(settings.names, settings.classes),
        settings.threshold,
        settings.sizes,
        stream(seed, node.name, "sampler"),
        None if posed else Compass(),
        own_work,
    )
    return Software(search_actors(node, known), [job])


def search_actors(node: Node, known: Knowledge) -> dict[str, Actor]:
    settings = node.search
    if not settings.kinds:
        return {}
    calibration = SurveyedView(node.landmarks) if node.landmarks else KnownMount(node.at)
    return {
        "search": SearchActor(settings.windows, settings.share if settings.people else 1),
        "sightings": SightingActor(
            calibration, settings.confirm, [zone for zone in known.zones if zone.ignore], known.location
        ),
    }


def _sampler(node: Node) -> Sampler:
    settings = node.search.sampler
    match settings.kind:
        case "memory":
            return MemorySampler()
        case "mixture":
            return Mixture(settings.alpha, settings.q, settings.sigma)
        case "uniform":
            return Uniform()
    return CheckedSampler(plugins.build(settings.kind, settings.group, Sampler, settings.options))


def classifier_of(node: Node) -> Classifier:
    own = node.search
    return _classifier(own.classifier, node.detector.threads, own.input_px, own.scaling, file_stamp(own.classifier))


@lru_cache(4)
def _classifier(model: str, threads: int, side_px: int, scaling: Scaling, stamp: object) -> Classifier:
    return load_classifier(model, threads, side_px=side_px, scaling=scaling)
