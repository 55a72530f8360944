"""`ptz-twin calibrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tui.commands.device_options import BoardName, CameraUrl, HeadUrl, NodeName, RadioUrl
from tui.commands.doctor import Source
from tui.commands.options import Changes, Json, Overwrite

if TYPE_CHECKING:
    from actors.arrays import Image
    from twin.scenario.node import Node

_LANDMARK = (
    "A place in metres, and its pixel in the panorama or the head's own pan and tilt: 12,30,0@1830,412px or ...deg."
)


def calibrate(
    source: Source = None,
    camera: CameraUrl = None,
    head: HeadUrl = None,
    radio: RadioUrl = None,
    board: BoardName = None,
    node: NodeName = None,
    changes: Changes = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the figures and the panorama go.")] = Path("calibration"),
    only: Annotated[list[str] | None, Option(metavar="PART", help="board, head or panorama. May be repeated.")] = None,
    landmark: Annotated[list[str] | None, Option(metavar="PLACE@SEEN", help=f"{_LANDMARK} Give two or more.")] = None,
    seconds: Annotated[float, Option(min=0.1, max=600, metavar="S", help="How long the board films and works.")] = 30,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Measure this board, the head and the camera for the twin, and find north. The head turns far, at top speed."""
    from hardware.checkup import calibration
    from hardware.checkup.north import Landmark
    from tui.checkup_display import report
    from twin.checkup.subject import find_subject
    from twin.scenario.loading import read_changes

    with report("Measuring", as_json) as show:
        marks = [Landmark.parse(text) for text in landmark or []]
        subject = find_subject(source, node, changes=read_changes(changes or []))
        subject = subject.fitted({"camera": camera, "head": head, "radio": radio, "board": board})
        show(
            calibration.calibrate(
                subject, out, _render, only=only or (), landmarks=marks, seconds=seconds, overwrite=overwrite
            )
        )


def _render(node: "Node", count: int, period_s: float) -> "list[Image]":
    from twin.checkup.scene import rendered

    return rendered(node, count, period_s)
