"""What a running node or gateway says of itself."""

import time
from collections.abc import Iterator
from pathlib import Path

from hardware.checkup.link import ANSWER_S
from twin.checkup.findings import Finding
from twin.checkup.hatch import Answer, ask
from twin.checkup.subject import Subject
from twin.wording import spoken

_STARVED_S = 30.0  # as long as a node waits before it calls its camera blind
_TROUBLE_CURE = "see to it; the node says when it is over"


def check_service(subject: Subject, state: Path) -> Iterator[Finding]:
    if not (answer := ask(state, ANSWER_S)):
        cure = "stop the run or the doctor that uses this folder, or restart the service"
        yield Finding("service", "fix", "another ptz-twin holds the store, and does not answer", cure)
        return
    yield Finding("service", "ok", f"it has run for {answer.up_s / 60:.0f} min, and reports on its own devices")
    for device, (working, detail) in answer.devices.items():
        yield Finding(device, "ok", detail or "it works") if working else Finding.complaint(device, detail)
    if "radio" not in answer.devices:
        yield Finding("radio", "unknown", "it is still being set up", "try again in a moment")
    yield from _node(subject, answer) if subject.name else _gateway(subject, answer)


def follow_to_outlets(gateway: Path | None, node: str, wait_s: float) -> Iterator[Finding]:
    """After an acknowledged test alert. `gateway` is the folder of its store, if that is on this computer."""
    until_s, answer = time.monotonic() + wait_s, ask(gateway, ANSWER_S) if gateway else None
    while gateway and answer and answer.behind and time.monotonic() < until_s:
        if any(not answer.outlets.get(name, (True, ""))[0] for name in answer.behind):
            break
        answer = ask(gateway, ANSWER_S)
    if answer is None:
        cure = f'look for "Test alert from {node}" there, or run doctor on the gateway'
        yield Finding("outlets", "unknown", "a node cannot see whether the broker and the phone took it", cure)
    elif not (answer.outlets or answer.behind):
        yield Finding("outlets", "note", "the gateway has none, so it only stored the alert")
    else:
        yield from _outlets(answer, "took the test alert")


def _node(subject: Subject, answer: Answer) -> Iterator[Finding]:
    node, age_s = subject.node, answer.up_s if answer.frame_age_s is None else answer.frame_age_s
    if age_s > max(_STARVED_S, 3 / min(node.camera.fps, node.detector.max_fps)):
        yield Finding("frames", "fix", "no frame is being analysed", "see to the camera")
    elif answer.frames:
        yield Finding("frames", "ok", f"{answer.frames / answer.up_s:.1f} a second analysed since the start")
    else:
        yield Finding("frames", "unknown", "none has come yet", "try again in a moment")
    if not node.devices.fixed and "head" not in answer.devices:
        yield Finding("head", "unknown", "no fault is reported, but it was not tried", "stop the service to try it")
    for kind in sorted(answer.troubles):
        yield Finding("trouble", "fix", spoken(kind), _TROUBLE_CURE)
    if answer.waiting:
        yield Finding("outbox", "note", f"{answer.waiting} still to be sent", "--test-alert tries the link")


def _gateway(subject: Subject, answer: Answer) -> Iterator[Finding]:
    for name in (node.name for node in subject.scenario.nodes):
        if name in answer.heard:
            signal = "" if (rssi_dbm := answer.heard[name]) is None else f", last at {rssi_dbm:.0f} dBm"
            yield Finding("nodes", "ok", f"{name} has been heard since the start{signal}")
        else:
            yield Finding("nodes", "unknown", f"{name} has not been heard since the start", "run --test-alert there")
    yield from _outlets(answer, "has every record")


def _outlets(answer: Answer, success: str) -> Iterator[Finding]:
    for name in dict.fromkeys([*answer.outlets, *answer.behind]):
        working, detail = answer.outlets.get(name, (True, ""))
        if not working:
            yield Finding.complaint("outlets", f"{name} {detail}")
        elif name in answer.behind:
            yield Finding("outlets", "unknown", f"{name} has yet to confirm a record", "try again in a moment")
        else:
            yield Finding("outlets", "ok", f"{name} {success}")
