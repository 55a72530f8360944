"""A run's outcome in words, for the terminal, the control room and the report."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple
from statistics import fmean
from typing import NamedTuple

from twin.scoring.causes import MissCause
from twin.scoring.events import Event
from twin.wording import counted, spoken

FAST_MODE = "Fast mode: detections were drawn from measured rates, not found in pixels."

DELAY_STAGES = {
    "Unseen": "until a frame shows them",
    "Untracked": "until they are detected and tracked",
    "Rule": "until the rule has seen enough",
    "Work": "the camera and the board at work on that frame",
    "Radio": "waiting for the air, and lost tries",
    "On air": "the packet that gets through",
}
"""A heading for each field of `Delay`, with what it lasts for."""


class Advice(NamedTuple):
    means: str
    cure: str


_SPARE, _AIRTIME = "Add a second node.", "Lower radio.sf, use another band, or cut the false alerts."
ADVICE: dict[MissCause, Advice] = {
    "never_in_view": Advice("No camera was looking there.", "Change the patrol, the tilt or the mount."),
    "hidden": Advice("Something solid was in the way.", "Raise the mast, or add a second node."),
    "too_small": Advice("It was too far away to make out.", "Zoom in, fit a narrower lens, or move a node closer."),
    "too_dark": Advice("There was too little light.", "Add a lamp, or raise camera.infrared_m."),
    "blurred": Advice("The turning head smeared the picture.", "Sweep more slowly, tour, or shorten the exposure."),
    "not_sampled": Advice("The settings allow too few frames.", "Raise detector.max_fps or camera.fps."),
    "not_examined": Advice("The search never looked at it.", "Raise search.windows, or dwell for longer."),
    "cpu_busy": Advice("The board could not keep up.", "Use a faster board, cooling or a smaller model."),
    "not_detected": Advice("The detector overlooked someone in plain view.", "Try another detector."),
    "not_recognised": Advice("The classifier did not know the object.", "Try another classifier."),
    "track_lost": Advice("They were not followed for long enough.", "Take more frames, dwell, or patrol adaptively."),
    "rule_not_met": Advice("They were followed, and no rule fired.", "Adjust that rule, or get a closer view."),
    "merged": Advice(
        "They came close behind someone else, and the node took them for part of that earlier alert.",
        "Use a tripwire across the way in instead, which alerts for each who crosses over 3 s after the last.",
    ),
    "not_confirmed": Advice("The classifier was not sure enough.", "Lower search.confirm."),
    "asleep": Advice("The node was asleep.", "Keep it awake for longer hours, or add a motion sensor."),
    "still_waking": Advice("The node was still starting up.", "Put a sensor farther out, or keep the node awake."),
    "no_power": Advice("The node had no power.", "Fit a larger battery or panel."),
    "overheated": Advice("Heat had shut the node down.", "Give it cooling."),
    "camera_blind": Advice("The picture was frozen, or the lens covered.", _SPARE),
    "head_stuck": Advice("The head was stuck, facing elsewhere.", _SPARE),
    "duty_cycle": Advice("The radio had used up its legal airtime.", _AIRTIME),
    "outbox_full": Advice("The alert was dropped from a full outbox.", f"{_AIRTIME} Or raise radio.outbox."),
    "packet_lost": Advice("Its packets were jammed, collided or faded.", "Give the link more margin."),
    "out_of_radio_range": Advice("The gateway cannot hear the node.", "Raise radio.sf, or move the gateway closer."),
    "gateway_down": Advice("The gateway was down.", "Give it standby power. The node keeps trying meanwhile."),
    "disarmed": Advice("The node had been disarmed.", "Check gateway.orders."),
    "run_ended": Advice("The run ended before the alert could arrive.", "Run for longer."),
}


def score_text(events: Sequence[Event], false_alerts: int) -> str:
    caught = f"caught {sum(event.alerted for event in events)} of {len(events)}" if events else "nothing to catch"
    return f"{caught}, {counted(false_alerts, 'false alert')}"


def outcome_text(event: Event) -> str:
    if event.latency_s is None:
        return f"missed: {spoken(str(event.miss_cause))}"
    return f"alerted after {event.latency_s:.1f} s"


def mean_delays(events: Sequence[Event]) -> dict[str, tuple[int, tuple[float, ...]]]:
    """For each kind, the number of catches and the mean of each stage."""
    kinds = defaultdict(list)
    for event in events:
        if event.delay:
            kinds[event.kind].append(astuple(event.delay))
    return {kind: (len(rows), tuple(map(fmean, zip(*rows, strict=True)))) for kind, rows in kinds.items()}
