"""The options that name real devices. `twin.field.fitting.with_devices` puts them into a site."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tui.commands.options import finite

CameraUrl = Annotated[
    str | None, Option("--camera", metavar="URL", help="A camera: rtsp://..., usb://0, picam:// or a video.")
]
HeadUrl = Annotated[
    str | None, Option("--head", metavar="URL", help="A head: visca+udp://HOST, pelco:///dev/..., onvif://... or none.")
]
RadioUrl = Annotated[
    str | None, Option("--radio", metavar="URL", help="A LoRa module: rylr:///dev/ttyUSB0, e32, e22 or rn2483.")
]
BoardName = Annotated[
    str | None, Option("--board", metavar="BOARD", help="host for this computer, or a profile such as pi5.")
]
NodeName = Annotated[str | None, Option("--node", metavar="NAME", help="Which of the site's nodes.")]
Keys = Annotated[Path | None, Option(metavar="DIR", help="For a real radio: the folder from `provision`.")]
Simulated = Annotated[bool, Option("--simulated", help="Simulate the devices that the site file names.")]
MqttUrl = Annotated[
    str | None, Option("--mqtt", metavar="URL", help="A broker: mqtt://user:password@host, or mqtts://.")
]
NotifyUrls = Annotated[
    list[str] | None,
    Option("--notify", metavar="URL", help="An Apprise URL, such as ntfys://ntfy.sh/TOPIC. May be repeated."),
]
Record = Annotated[bool, Option(help="Keep a recording in the folder's state/recording, for `replay`.")]
Pictures = Annotated[bool, Option("--pictures", help="Put two pictures a second into the recording.")]
RecordMb = Annotated[float, Option(metavar="MB", callback=finite, help="The most that the recording may take on disk.")]
