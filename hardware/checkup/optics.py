"""The checks of a camera, and of the head that carries it."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from actors.errors import InputError
from actors.geometry import Pose, wrap_deg
from actors.upkeep.picture import CheckPicture, PictureChecked, PictureCheckJob
from hardware.checkup.handling import Eye, Neck, open_eye, open_neck
from twin.checkup.findings import Finding, guarded
from twin.checkup.turning import Shift, Sighted, shift
from twin.scenario.camera import Camera
from twin.scenario.node import Node

# All assumed.
_COUNTING_S, _APART_S = 2.0, 0.5
_FROZEN_S = 10.0  # longer than the gap between a stream's key frames
_LATEST_S = 5.0  # the most that `camera.delay` may be
_DARK = 20  # grey levels
_RATE_OFF, _TURN_OFF = 0.2, 0.2  # shares by which a figure may differ from its setting
_STEP_VIEWS, _LEAST_STEP_DEG = 1 / 8, 3.0
_STEEPEST_DEG = 50.0  # from steeper than this, a pan mostly rolls the picture


def check_optics(node: Node) -> Iterator[Finding]:
    """With both real, the picture tells whether the head turns as it says."""
    with ExitStack() as stack:
        eye = None
        if node.devices.camera:
            try:
                opened = stack.enter_context(open_eye(node))
                yield from _camera(opened, node)
                eye = opened
            except InputError as error:
                yield Finding.complaint("camera", error)
        if node.devices.head and node.devices.fixed:
            yield Finding("head", "ok", "none: the camera is on a fixed bracket")
        elif node.devices.head:
            yield from guarded("head", _head(node, eye))


def _camera(eye: Eye, node: Node) -> Iterator[Finding]:
    settings, first = node.camera, eye.next()
    last, changed = first, False
    while last.time_s - first.time_s < (_COUNTING_S if changed or not settings.noise else _FROZEN_S):
        last = eye.next()
        changed = changed or not np.array_equal(last.image, first.image)
    fps, (height, width) = (last.number - first.number) / (last.time_s - first.time_s), last.image.shape[:2]
    yield Finding("camera", "ok", f"{eye.stream.name} gives {width} x {height} pixels, {fps:.1f} frames a second")
    if (width, height) != (settings.width, settings.height):
        size = f"the twin takes it for {settings.width} x {settings.height}"
        yield Finding("camera", "note", size, f"set camera.width = {width} and camera.height = {height}")
    if abs(fps / settings.fps - 1) > _RATE_OFF:
        rate = f"the twin takes it for {settings.fps:g} frames a second"
        yield Finding("camera", "note", rate, f"set camera.fps = {fps:.3g}, or change the stream")
    checked = PictureCheckJob().run(last.image, CheckPicture()).result
    assert isinstance(checked, PictureChecked)
    if checked.blank and checked.brightness < _DARK:
        yield Finding("picture", "fix", "it is black", "take off the lens cap, or check the infrared")
    elif checked.blank:
        yield Finding("picture", "fix", "it shows no detail", "uncover, clean or focus the lens, or aim it off the sky")
    elif settings.noise and not changed:
        cure = "wave at it and try again; if it stays so, restart the camera"
        yield Finding("picture", "fix", f"it is frozen, bit for bit the same for {_FROZEN_S:.0f} s", cure)
    else:
        yield Finding("picture", "ok", f"it shows detail{', and changes' * changed}")


def _head(node: Node, eye: Eye | None) -> Iterator[Finding]:
    with open_neck(node) as neck:
        start = neck.pose
        if neck.reports_position:
            yield Finding("head", "ok", f"{neck.name} is at pan {start.pan_deg:z.1f}°, tilt {start.tilt_deg:z.1f}°")
        else:
            yield Finding("head", "note", f"{neck.name} reports no position, so its pose is dead reckoning")
        neck.move(Pose(start.pan_deg, min(max(start.tilt_deg, -_STEEPEST_DEG), _STEEPEST_DEG)))
        for axis in ("pan", "tilt"):
            yield _axis(axis, neck, eye, node.camera)


def _axis(axis: str, neck: Neck, eye: Eye | None, camera: Camera) -> Finding:
    before = _at_rest(eye, camera) if eye else None
    if not (said_deg := _nudge(neck, f"{axis}_deg", max(camera.fov_deg * _STEP_VIEWS, _LEAST_STEP_DEG))):
        return Finding(axis, "note", "its limits leave it no room to move")
    moved = f"it {'turned' if neck.reports_position else 'was told to turn'} {abs(said_deg):.1f}°"
    if not (eye and before):
        return Finding(axis, "unknown", f"{moved}, but which way is not known", "give a working --camera as well")
    if not (seen := _until_moved(eye, before, camera, abs(said_deg))):
        cure = "aim it at things with edges, in better light"
        return Finding(axis, "unknown", f"{moved}, but the pictures have too little in common to tell which way", cure)
    along, across = seen.turned(camera.fov_deg)[:: 1 if axis == "pan" else -1]
    if math.hypot(along, across) < _TURN_OFF * abs(said_deg):
        cure = "check that this camera is the one on this head, that its stream is live, and that nothing slips"
        return Finding(axis, "fix", f"{moved}, but the picture stayed put", cure)
    if abs(across) > abs(along):
        return Finding(
            axis, "fix", f"{moved}, but the picture moved crosswise", "turn the camera, or its picture, upright"
        )
    if along * said_deg < 0:
        key, was = f"invert_{axis}", getattr(neck.unit, f"invert_{axis}")
        cure = f"take {key} out of the head's URL" if was else f"add {key} to the head's URL"
        return Finding(axis, "fix", f"{moved}, but the picture moved the wrong way", cure)
    if abs(along / said_deg - 1) > _TURN_OFF:
        cure = f"set camera.fov_deg = {seen.fov_deg(said_deg):.0f}, or correct the units or ranges in the head's URL"
        return Finding(axis, "fix", f"{moved}, but the picture moved {abs(along):.1f}°", cure)
    return Finding(axis, "ok", f"{moved}, and the picture moved {abs(along):.1f}° the right way")


def _nudge(neck: Neck, key: str, step_deg: float) -> float:
    """How far it says that it went: down or to the left, or the other way if an end stop is there."""
    start = neck.pose
    for sign in (-1, 1):
        reached = neck.move(replace(start, **{key: getattr(start, key) + sign * step_deg}))
        if abs(went_deg := wrap_deg(getattr(reached, key) - getattr(start, key))) > step_deg / 2:
            return float(went_deg)
    time.sleep(0.2)  # the driver tells of a jam just after the arrival
    neck.require_working()
    return 0.0


def _at_rest(eye: Eye, camera: Camera) -> Sighted:
    """The camera's delay is not known yet, so it waits until two pictures in a row agree."""
    until_s, seen = time.monotonic() + _LATEST_S, Sighted(eye.after(time.monotonic() + camera.delay).image)
    while time.monotonic() < until_s:
        earlier, seen = seen, Sighted(eye.after(time.monotonic() + _APART_S).image)
        if (moved := shift(earlier, seen)) is None or np.abs(np.mean(moved.after - moved.before, axis=0)).max() < 1:
            break
    return seen


def _until_moved(eye: Eye, before: Sighted, camera: Camera, said_deg: float) -> Shift | None:
    until_s = time.monotonic() + _LATEST_S
    while True:
        moved = shift(before, _at_rest(eye, camera))
        if not moved or math.hypot(*moved.turned(camera.fov_deg)) > _TURN_OFF * said_deg or time.monotonic() > until_s:
            return moved
