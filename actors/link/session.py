"""A node's side of its talk with the gateway: who it is, which packet it is at, and which answer it awaits."""

import json

from actors.link.packet import Codebook, Form, envelope, new_id

HELLO_EVERY = 4  # of so many packets without an answer, one is a hello, in case the gateway has lost its store


class Session:
    """Each packet takes a new counter, which must be stored before the packet is sent."""

    def __init__(self, book: Codebook, entropy: bytes) -> None:
        self._book, self._life = book, new_id(entropy)
        self.name = b""
        """What the gateway calls the session. It is empty before the first welcome."""
        self.counter = self._unanswered = 0
        self.awaited: Form | None = None

    @property
    def needs_hello(self) -> bool:
        """Whether the next packet must be one."""
        return not self.name or (self._unanswered + 1) % HELLO_EVERY == 0

    def seal(self, body: bytes) -> bytes:
        """As a hello if one is needed, and otherwise as a report."""
        form, name = (Form.HELLO, self._life) if self.needs_hello else (Form.REPORT, self.name)
        self.awaited = Form.WELCOME if form == Form.HELLO else Form.ACK
        self.counter, self._unanswered = self.counter + 1, self._unanswered + 1
        return self._book.seal(form, self._life, name, self.counter, body)

    def open(self, packet: bytes) -> bytes | None:
        """The body of the answer to the last packet. Nothing else opens, and that only once."""
        heard = envelope(packet)
        if not heard or (heard.form, heard.number) != (self.awaited, self._book.number):
            return None
        name = heard.clear or self.name
        if (body := self._book.open(heard, self._life, name, self.counter)) is not None:
            self.name, self.awaited, self._unanswered = name, None, 0
        return body

    def dump(self) -> str:
        return json.dumps([self._life.hex(), self.name.hex(), self._book.fingerprint, self.counter])

    def restore(self, dumped: str | None) -> None:
        """Under other settings it starts with a hello, which tells the gateway of them."""
        if dumped:
            life, name, fingerprint, self.counter = json.loads(dumped)
            self._life = bytes.fromhex(life)
            self.name = bytes.fromhex(name) if fingerprint == self._book.fingerprint else b""
