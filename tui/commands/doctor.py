"""`ptz-twin doctor`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tui.commands.device_options import BoardName, CameraUrl, HeadUrl, MqttUrl, NodeName, NotifyUrls, RadioUrl
from tui.commands.options import Changes, Json

Source = Annotated[
    str | None, Argument(metavar="[SITE|FOLDER]", help="A site file, or a folder from `provision`.", show_default=False)
]


def doctor(
    source: Source = None,
    camera: CameraUrl = None,
    head: HeadUrl = None,
    radio: RadioUrl = None,
    board: BoardName = None,
    node: NodeName = None,
    gateway: Annotated[bool, Option("--gateway", help="Try the gateway, and not a node.")] = False,
    mqtt: MqttUrl = None,
    notify: NotifyUrls = None,
    keys: Annotated[Path | None, Option(metavar="DIR", help="With a site file: the folder from `provision`.")] = None,
    changes: Changes = None,
    test_alert: Annotated[bool, Option("--test-alert", help="Send an alert that is marked as a test.")] = False,
    wait: Annotated[float, Option(metavar="SECONDS", min=1, max=3600, help="How long to wait for its answer.")] = 60,
    as_json: Json = False,
) -> None:
    """Try each device, and say what to fix. The head moves a little. The status is 1 if something needs fixing."""
    from hardware.checkup.doctor import examine, with_keys
    from tui.checkup_display import report
    from twin.checkup.subject import find_subject
    from twin.scenario.loading import read_changes

    with report("Trying", as_json) as show:
        gateway = gateway or bool(mqtt or notify)
        subject = find_subject(source, node, gateway=gateway, changes=read_changes(changes or []))
        subject = subject.fitted({"camera": camera, "head": head, "radio": radio, "board": board})
        subject = with_keys(subject, keys) if keys else subject.with_outlets(mqtt, notify)
        show(examine(subject, test_alert=test_alert, wait_s=wait))
