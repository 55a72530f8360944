"""An outlet to one Apprise URL: ntfy, Telegram, Signal, e-mail, a webhook and many more."""

import hashlib
import logging
import re
from datetime import UTC, datetime

from actors.errors import InputError
from actors.extras import needing
from actors.link.ledger import Record
from actors.ports import Store
from hardware.address import PLACEHOLDER
from hardware.publishing.faults import Failing
from hardware.publishing.outlet import Outlet, OutletError, Tell, filled_in
from hardware.publishing.wording import fault_sentence, sentence

with needing("gateway"):
    import apprise

_QUOTERS = ("apprise", "urllib3", "oauthlib", "requests_oauthlib")  # their logs hold URLs and tokens
_NATIVE = ("http", "https")  # a service's own webhook, which Apprise knows by its host


class AppriseOutlet(Outlet):
    """Only its scheme is ever shown, since some services put the token where the host would be."""

    def __init__(self, url: str, number: int, store: Store, tell: Tell) -> None:
        url = filled_in(url)
        scheme, self._service = url.partition("://")[0], _service_at(url, number)
        service = scheme.removesuffix("s")  # with TLS or without
        key = f"{service}/{hashlib.sha256(url.encode(errors='replace')).hexdigest()[:16]}"
        super().__init__(f"notification URL {number} ({scheme})", key, store, tell)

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


def require_form(url: str, number: int) -> None:
    """Each service has its own rules for a token, so of a URL with a placeholder only the scheme can be judged."""
    if not PLACEHOLDER.search(url):
        _service_at(url, number)
    elif (scheme := url.partition("://")[0]) not in _NATIVE and scheme not in apprise.plugins.N_MGR:
        raise _refusal(number)


def _service_at(url: str, number: int) -> apprise.Apprise:
    """Nothing is contacted yet."""
    for name in _QUOTERS:
        logger = logging.getLogger(name)
        logger.propagate, logger.handlers = False, [logging.NullHandler()]
    service = apprise.Apprise(asset=apprise.AppriseAsset(app_id="ptz-twin", async_mode=False))
    if not re.match(r"[a-z0-9+]{1,20}://", url) or not service.add([url]) or len(service) != 1:
        raise _refusal(number)
    return service


def _refusal(number: int) -> InputError:
    return InputError(
        f"notification URL {number} is not one that Apprise knows: write one such as ntfys://ntfy.sh/TOPIC"
    )
