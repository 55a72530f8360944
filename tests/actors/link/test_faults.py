"""A slice of the fault schedules of benchmarks/link.py, and proof that its checks can fail."""

import runpy
from collections import Counter
from pathlib import Path

import pytest

from actors.actor import Write
from actors.link import bodies
from actors.link.batch import Batch
from actors.link.budget import AirtimeBudget
from actors.link.packet import Codebook
from actors.link.peer import Peer

Trial = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/link_faults.py"))["Trial"]
take, open_packet = Batch.take, Codebook.open


def test_no_schedule_loses_an_alert_breaks_a_limit_or_lets_a_bad_packet_in():
    trials = [Trial(seed).run() for seed in range(25)]
    assert [trial.failures for trial in trials] == [[]] * 25
    count = sum((trial.count for trial in trials), Counter())
    assert count["withdrawn: disarmed"] and count["withdrawn: outbox_full"]
    assert min(count[met] for met in ("alerts", "merged", "power cuts", "forged", "altered", "replayed")) > 100


def without(key):
    def forgetful(batch):
        batch.changes = {name: text for name, text in batch.changes.items() if not name.startswith(key)}
        return take(batch)

    return forgetful


def stores_last(batch):
    return sorted(take(batch), key=lambda effect: isinstance(effect, Write))


@pytest.mark.parametrize(
    ("owner", "name", "broken", "failure"),
    [
        (AirtimeBudget, "restore", lambda *_: None, "duty cycle exceeded"),
        (Peer, "is_news", lambda *_: True, "stored twice"),
        (bodies, "pack_ack", lambda unix_s, _, pack=bodies.pack_ack: pack(unix_s, 9999), "muted while armed"),
        (Batch, "take", stores_last, "nonce reused"),
        (Batch, "take", without("outbox/"), "alerts lost"),
        (Peer, "load", lambda dumped, load=Peer.load: Peer((p := load(dumped)).life, p.session), "replayed packet"),
        (Codebook, "open", lambda book, packet, *rest: open_packet(book, packet, *rest) or bytes(12), "forged packet"),
    ],
)
def test_the_checks_catch_a_broken_link(monkeypatch, owner, name, broken, failure):
    monkeypatch.setattr(owner, name, broken)

    def stop_at_it(trial, check, detail=""):
        if check.startswith(failure):
            raise LookupError(check)

    monkeypatch.setattr(Trial, "fail", stop_at_it)
    with pytest.raises(LookupError, match=failure):
        for seed in range(25):
            Trial(seed).run()
