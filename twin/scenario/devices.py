"""Which of a node's devices are real, and what a real gateway is joined to. Any of their URLs may hold a secret."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias
from urllib.parse import unquote

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationInfo, field_validator

from actors.settings import Settings, beside_site_file, listed

SIMULATED = "simulated"


def public_name(source: str, kind: str = "camera") -> str:
    """Only the scheme and the host: cameras take passwords in the path and the query too."""
    if "://" not in source:
        return source
    host = re.fullmatch(r"([\w+]+://)(?:[^/?#]*@)?([\w.-]+|\[[\w:]+\])(:\d+)?(?:[/?#][^@]*)?", source)
    return "".join(host.groups("")) if host else f"the {source.partition(':')[0]} {kind}"


class Url(SecretStr):
    """As text, in a repr and in JSON, it shows only where the device is. `get_secret_value` gives the whole."""

    @property
    def scheme(self) -> str:
        return re.split(r"[:?]", self.get_secret_value())[0].lower()

    @property
    def file(self) -> Path | None:
        """Of a camera that plays one."""
        place = self.get_secret_value().partition("://")[2].partition("?")[0]
        return Path(unquote(place)) if self.scheme == "file" else None

    def _display(self) -> str:
        if local := re.fullmatch(r"([\w+]+://(?:/[^@?]*)?|[^@:?]*)(?:\?[^@]*)?", self.get_secret_value()):
            return local[1]
        return public_name(self.get_secret_value(), "device") if "://" in self.get_secret_value() else "a device"


class ServiceUrl(SecretStr):
    """It shows only its scheme, since some services put the token where the host would be."""

    def _display(self) -> str:
        return scheme[0] if (scheme := re.match(r"[a-z0-9+]{1,20}://", self.get_secret_value())) else "a service"


def _one_line(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().strip() or not url.get_secret_value().isprintable():
        raise ValueError(f'write a URL on one line, or "{SIMULATED}"')
    return url


def _unless_simulated(value: Any) -> Any:
    return None if isinstance(value, str) and value.lower() == SIMULATED else value


Device: TypeAlias = Annotated[Annotated[Url, AfterValidator(_one_line)] | None, BeforeValidator(_unless_simulated)]


class NodeDevices(Settings):
    """What is unset is simulated. `sleep` is the command, word by word, that switches a deployed node off."""

    camera: Device = None
    head: Device = None
    radio: Device = None
    board: Annotated[Literal["host"] | None, BeforeValidator(_unless_simulated)] = None
    sleep: tuple[str, ...] = Field((), max_length=100)

    @property
    def real(self) -> dict[str, str]:
        """The real ones, each with a name that is fit to show."""
        return {key: str(value) for key, value in self if value and key != "sleep"}

    @property
    def fixed(self) -> bool:
        """Whether the camera cannot turn: it is real with no real head, or the head is "none"."""
        return self.head.scheme == "none" if self.head else self.camera is not None

    @field_validator("camera", mode="before")
    @classmethod
    def _number_or_file(cls, source: Any, info: ValidationInfo) -> Any:
        if type(source) is int:
            return f"usb://{source}"
        if isinstance(source, str) and re.fullmatch(r"(?!/dev/)[^:\0-\x1f]{1,200}", source):
            path = beside_site_file(Path(source), info)
            return path.as_uri() if path.exists() and source != SIMULATED else source
        return source

    @field_validator("sleep")
    @classmethod
    def _says_how_long(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        if words and not any("{seconds}" in word for word in words):
            raise ValueError("the command is not told how long to sleep: put {seconds} in one of its words")
        return words


class GatewayDevices(Settings):
    """With `trust_clock`, the system's time is taken even if it is not synchronised."""

    radio: Device = None
    mqtt: Device = None
    notify: Annotated[tuple[ServiceUrl, ...], Field(max_length=20), BeforeValidator(listed)] = ()
    trust_clock: bool = False

    @property
    def outlets(self) -> tuple[str | None, list[str]]:
        """The URLs of the broker and of the notifications, in full."""
        return self.mqtt.get_secret_value() if self.mqtt else None, [url.get_secret_value() for url in self.notify]
