"""An MQTT broker's URL."""

import re
import ssl
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from actors.errors import InputError
from actors.settings import Seconds, Settings, beside_site_file
from hardware.address import options, parse
from hardware.publishing.outlet import filled_in

_PORTS = {"mqtt": 1883, "mqtts": 8883}
_LEVELS = r"[\w.-]+(/[\w.-]+)*"


class BrokerOptions(Settings):
    """MQTT 5 is the default, since a broker on 3.1.1 confirms even a message that it throws away."""

    ca: Annotated[Path, AfterValidator(beside_site_file)] | None = None
    discovery: Annotated[str, Field(pattern=f"^{_LEVELS}$", max_length=100)] = "homeassistant"
    protocol: Literal["5", "3.1.1"] = "5"
    timeout: Annotated[Seconds, Field(ge=0.05, le=300)] = 10


class Broker:
    """`mqtts://user:password@host:8883/prefix?ca=ca.pem`

    Unless it is used `here`, the certificate is not looked for.
    """

    def __init__(self, url: str, *, here: bool = True) -> None:
        self.address = address = parse(filled_in(url))
        if address.scheme not in _PORTS or not address.host:
            raise InputError("the broker's URL cannot be used: write mqtt://user:password@host, or mqtts:// for TLS")
        if address.password and not address.user:
            raise InputError(f"{address.name}: give the login as user:password@ before the host")
        self.options, self.prefix = options(BrokerOptions, address.query, address.name), address.path.strip("/")
        self.port, self.prefix = address.port or _PORTS[address.scheme], self.prefix or "ptz-twin"
        if not re.fullmatch(_LEVELS, self.prefix) or len(self.prefix) > 100:
            raise InputError(f"{address.name}: the path is the topics' prefix: keep it to letters, digits and . _ - /")
        if self.options.ca and address.scheme != "mqtts":
            raise InputError(f"{address.name}: `ca` needs TLS: start the URL with mqtts://")
        self.tls = _trusting(self.options.ca) if here and address.scheme == "mqtts" else None


def _trusting(ca: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca)
    except OSError:
        raise InputError(f"{ca} is missing, or holds no certificate that can be read: give one as PEM") from None
