"""Every reason for which an event can be missed."""

from typing import Literal, NamedTuple, TypeAlias

MissCause: TypeAlias = Literal[
    "never_in_view",
    "hidden",
    "too_small",
    "too_dark",
    "blurred",
    "not_sampled",
    "not_examined",
    "cpu_busy",
    "not_detected",
    "not_recognised",
    "track_lost",
    "rule_not_met",
    "merged",
    "not_confirmed",
    "asleep",
    "still_waking",
    "no_power",
    "overheated",
    "camera_blind",
    "head_stuck",
    "duty_cycle",
    "outbox_full",
    "packet_lost",
    "out_of_radio_range",
    "gateway_down",
    "disarmed",
    "run_ended",
]

_GROUPS: dict[str, tuple[MissCause, ...]] = {
    "too_dark_or_blurred": ("too_dark", "blurred"),
    "not_sampled": ("not_examined",),
    "not_detected": ("not_recognised",),
    "rule_not_met": ("merged", "not_confirmed"),
    "node_down": ("asleep", "still_waking", "no_power", "overheated", "camera_blind", "head_stuck"),
    "duty_cycle": ("outbox_full",),
    "packet_lost": ("out_of_radio_range", "gateway_down"),
}


class Miss(NamedTuple):
    """`evidence` is one sentence about this node."""

    cause: MissCause
    node: str
    evidence: str


def group_of(cause: MissCause) -> str:
    """The broader cause that this is a kind of, or itself."""
    return next((group for group, kinds in _GROUPS.items() if cause in kinds), cause)
