"""Whether a node was out of action for enough of an event to explain a miss."""

from twin.scoring.causes import MissCause
from twin.scoring.evidence import Tally
from twin.scoring.post import Post
from twin.scoring.sight import Stage
from twin.wording import span

OUTAGES: dict[str, tuple[MissCause, str]] = {
    "no_power": ("no_power", "had no power"),
    "overheated": ("overheated", "was shut down by heat"),
    "asleep": ("asleep", "was asleep"),
    "waking": ("still_waking", "was still starting up"),
}
_BLINDNESS: dict[str, tuple[MissCause, str]] = {
    "frozen_camera": ("camera_blind", "had a frozen picture"),
    "covered_camera": ("camera_blind", "had its lens covered"),
}
_STUCK: dict[str, tuple[MissCause, str]] = {"stuck_head": ("head_stuck", "had its head stuck")}

# Both assumed.
_LEAST_OUTAGE = 1 / 3  # of an event's length
_AMPLE_S = 300.0  # with this long to look, a node has no excuse


def outage(post: Post, tally: Tally, start_s: float, end_s: float) -> tuple[MissCause, str] | None:
    """The longest trouble during the event, if the troubles took a good part of it."""
    length_s = max(end_s - start_s, 1)
    elsewhere = post.node.patrol.kind != "fixed" and tally.typical in (Stage.OUT_OF_VIEW, Stage.SMALL)
    troubles = OUTAGES | _BLINDNESS | (_STUCK if elsewhere else {})
    lost_s = {what: post.downtime.seconds(what, start_s, start_s + length_s) for what in troubles}
    all_lost_s = min(sum(lost_s.values()), length_s)
    if all_lost_s <= _LEAST_OUTAGE * length_s * bool(tally.frames.total()) or length_s - all_lost_s > _AMPLE_S:
        return None
    what = max(lost_s, key=lost_s.__getitem__)
    cause, words = troubles[what]
    return cause, f"It {words} for {span(lost_s[what])} of the event's {span(length_s)}."
