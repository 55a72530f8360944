"""The gateway's end of the link: stores each alert once, and only then acknowledges it."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from actors.actor import Boot, Effect, Message, Send, Transmit, Write
from actors.link.budget import AirtimeBudget
from actors.link.packet import ACK_BYTES, Codebook, pack_ack, unpack_alert
from actors.messages import Delivered, Received, Transmitted

_STORED_DELIVERY = TypeAdapter(Delivered)


class GatewayActor:
    """A node sends its alerts in order, so the last serial number stored for it tells a repeat."""

    subscribes = (Received,)

    def __init__(self, books: Sequence[Codebook], duty_cycle: float) -> None:
        self._books = {book.number: book for book in books}
        self._budget = AirtimeBudget(duty_cycle)
        self._last_serial: dict[str, int] = {}
        self._on_air = False

    def handle(self, now_s: float, message: Message) -> Sequence[Effect]:
        match message:
            case Boot(stored):
                self._budget.restore(now_s, stored.get("airtime", "0"))
                self._last_serial = {b.node: int(stored.get(f"serial/{b.node}", 0)) for b in self._books.values()}
            case Transmitted():
                self._on_air = False
            case Received(packet, rssi_dbm) if opened := unpack_alert(self._books, packet, now_s):
                book, serial, alert = opened
                return [*self._keep(Delivered(book.node, serial, alert, rssi_dbm)), *self._answer(now_s, book, serial)]
        return []

    def _keep(self, delivery: Delivered) -> Sequence[Effect]:
        node, serial = delivery.node, delivery.serial
        if serial <= self._last_serial[node]:
            return []
        self._last_serial[node] = serial
        record = _STORED_DELIVERY.dump_json(delivery).decode()
        return [Write({f"serial/{node}": str(serial), f"alert/{node}/{serial:010}": record}), Send(delivery)]

    def _answer(self, now_s: float, book: Codebook, serial: int) -> Sequence[Effect]:
        """An answer that cannot go at once is left out: the node will ask again."""
        airtime_s = book.modulation.airtime_s(ACK_BYTES)
        if self._on_air or self._budget.wait_s(now_s, airtime_s):
            return []
        self._on_air = True
        self._budget.spend(now_s, airtime_s)
        return [Write({"airtime": self._budget.dump()}), Transmit(pack_ack(book, serial), book.modulation)]
