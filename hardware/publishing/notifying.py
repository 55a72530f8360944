"""An outlet to one Apprise URL: ntfy, Telegram, Signal, e-mail, a webhook and many more."""

import hashlib
import logging
import re
from datetime import UTC, datetime

from actors.errors import InputError
from actors.extras import needing
from actors.link.ledger import Record
from actors.ports import Store
from hardware.publishing.faults import Failing
from hardware.publishing.outlet import Outlet, OutletError, Tell, filled_in
from hardware.publishing.wording import fault_sentence, sentence

with needing("gateway"):
    import apprise

_QUOTERS = ("apprise", "urllib3", "oauthlib", "requests_oauthlib")  # their logs hold URLs and tokens


class AppriseOutlet(Outlet):
    """Only its scheme is ever shown, since some services put the token where the host would be."""

    def __init__(self, url: str, number: int, store: Store, tell: Tell) -> None:
        for name in _QUOTERS:
            logger = logging.getLogger(name)
            logger.propagate, logger.handlers = False, [logging.NullHandler()]
        url = filled_in(url)
        scheme = re.match(r"([a-z0-9+]{1,20})://", url)
        self._service = apprise.Apprise(asset=apprise.AppriseAsset(app_id="ptz-twin", async_mode=False))
        if not scheme or not self._service.add([url]) or len(self._service) != 1:
            raise InputError(
                f"notification URL {number} is not one that Apprise knows: write one such as ntfys://ntfy.sh/TOPIC"
            )
        service = scheme[1].removesuffix("s")  # with TLS or without
        key = f"{service}/{hashlib.sha256(url.encode(errors='replace')).hexdigest()[:16]}"
        super().__init__(f"notification URL {number} ({scheme[1]})", key, store, tell)

    def _deliver(self, record: Record) -> None:
        trouble, kinds = record.trouble, apprise.NotifyType
        kind = kinds.FAILURE if trouble is None else kinds.SUCCESS if trouble.over else kinds.WARNING
        self._notify(f"{sentence(record, datetime.now(UTC))}\nNode {record.node}, id {record.id}", kind)

    def _deliver_fault(self, device: str, failing: Failing) -> None:
        kind = apprise.NotifyType.FAILURE if device in failing else apprise.NotifyType.SUCCESS
        self._notify(fault_sentence(device, failing.get(device)), kind)

    def _notify(self, body: str, kind: apprise.NotifyType) -> None:
        # Apprise escapes the body for a service that renders markup, and not the title. So no name goes in the title.
        if not self._service.notify(body, "ptz-twin", kind, body_format=apprise.NotifyFormat.TEXT):
            raise OutletError("did not take a notification, which is kept: check the network, and the URL's token")
