"""One connection to an MQTT broker, on which every wait has a deadline."""

import hashlib
import queue
import secrets
import ssl
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from actors.extras import needing
from hardware.publishing.broker import Broker
from hardware.publishing.outlet import OutletError

with needing("gateway"):
    from paho.mqtt.client import Client, MQTTMessage, MQTTv5, MQTTv311
    from paho.mqtt.enums import CallbackAPIVersion
    from paho.mqtt.reasoncodes import ReasonCode
    from paho.mqtt.subscribeoptions import SubscribeOptions

_KEEPALIVE_S = 30
_LOGIN_REFUSED = (134, 135)  # MQTT's reason codes for a bad user or password, and for not authorised


class Connection:
    """It is never reused, so the client library has no queue of its own to send again. `lost` is called once it is.

    With no `availability` it is a visitor, which leaves a running gateway's connection and state alone.
    """

    def __init__(
        self, broker: Broker, availability: str | None, heard: Callable[[str, bytes], None], lost: Callable[[], None]
    ) -> None:
        self._availability, self._timeout_s = availability, broker.options.timeout
        # The callbacks must not refer to `self`: in a cycle, the client's sockets would stay open until a collection.
        self._answers = answers = queue.SimpleQueue[tuple[int, ReasonCode] | None]()
        self._version_5, self._broker = broker.options.protocol == "5", broker
        # Under the same id, a new connection ends a dead one at once, so its will cannot follow our "online".
        own = hashlib.sha256(broker.prefix.encode()).hexdigest()[:12] if availability else secrets.token_hex(6)
        self._client = client = Client(
            CallbackAPIVersion.VERSION2,
            f"ptztwin{own}",
            protocol=MQTTv5 if self._version_5 else MQTTv311,
            reconnect_on_failure=False,
        )

        def on_message(_client: Client, _data: Any, message: MQTTMessage) -> None:
            if not message.retain:  # it would be obeyed again at every connection
                heard(message.topic, bytes(message.payload))

        def on_disconnect(*_: Any) -> None:
            answers.put(None)
            lost()

        client.on_connect = lambda _client, _data, _flags, reason, _more: answers.put((0, reason))
        client.on_publish = lambda _client, _data, number, reason, _more: answers.put((number, reason))
        client.on_message, client.on_disconnect = on_message, on_disconnect
        if availability:
            client.will_set(availability, "offline", qos=1, retain=True)
        client.connect_timeout = self._timeout_s
        if broker.address.user:
            client.username_pw_set(broker.address.user, broker.address.password or None)
        if broker.tls:
            client.tls_set_context(broker.tls)

    @property
    def alive(self) -> bool:
        return self._client.is_connected() and self._answers.empty()

    def open(self, subscriptions: Sequence[str]) -> None:
        try:
            self._client.connect(self._broker.address.host, self._broker.port, _KEEPALIVE_S)
        except ssl.SSLCertVerificationError as error:
            raise OutletError(f"is not trusted ({error.verify_message}): check its name, or add ?ca=FILE") from None
        except OSError as error:
            cause = error.strerror or "no answer"
            raise OutletError(f"cannot be reached ({cause}): check that it runs, its port, and TLS") from None
        self._client.loop_start()
        _, reason = self._answer()
        if reason.is_failure:
            cure = "check the user and the password" if reason.value in _LOGIN_REFUSED else "try ?protocol=3.1.1"
            raise OutletError(f"refuses the connection ({reason}): {cure}")
        for topic in subscriptions:
            if self._version_5:
                self._client.subscribe(topic, options=SubscribeOptions(qos=1, retainAsPublished=True))
            else:
                self._client.subscribe(topic, qos=1)

    def publish(self, messages: Mapping[str, str], retain: bool) -> list[str]:
        """Waits for the broker's word on each. Returns the topics that it refused."""
        waiting = {self._client.publish(topic, text, 1, retain).mid: topic for topic, text in messages.items()}
        refused = []
        while waiting:
            number, reason = self._answer()
            if (topic := waiting.pop(number, None)) and reason.is_failure:
                refused.append(topic)
        return refused

    def close(self) -> None:
        """A broker sends no will after a goodbye, so we say it ourselves."""
        with suppress(OutletError):
            if self.alive and self._availability:
                self.publish({self._availability: "offline"}, retain=True)
        self._client.disconnect()
        self._client.loop_stop()

    def _answer(self) -> tuple[int, ReasonCode]:
        try:
            answer = self._answers.get(timeout=self._timeout_s)
        except queue.Empty:
            self._answers.put(None)
            raise OutletError("does not answer: check the network") from None
        if answer is None:
            self._answers.put(None)
            raise OutletError("closed the connection: check that it runs, and whether it needs mqtts://")
        return answer
