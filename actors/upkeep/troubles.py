"""Says a trouble once, and once more when it is over."""

from collections.abc import Mapping

from actors.actor import Effect, Send, Write
from actors.messages import Trouble, TroubleKind


class Sign:
    """One sign of a trouble. It changes its mind only after so many verdicts in a row.

    It is stored, so that a node which sleeps or reboots neither says it again nor starts counting anew.
    """

    def __init__(self, kind: TroubleKind, *, raise_after: int = 1, clear_after: int = 1) -> None:
        self.kind, self._needed = kind, (raise_after, clear_after)
        self.shown, self._against = False, 0

    def is_settled_on(self, bad: bool) -> bool:
        return bad == self.shown and not self._against

    def weigh(self, bad: bool) -> None:
        self._against = 0 if bad == self.shown else self._against + 1
        if self._against >= self._needed[self.shown]:
            self.shown, self._against = bad, 0

    def dump(self) -> str:
        return f"{self.shown:d} {self._against}"

    def restore(self, text: str) -> None:
        shown, self._against = map(int, text.split())
        self.shown = bool(shown)


class Troubles:
    """A trouble stands while any of its signs is shown."""

    def __init__(self, **signs: Sign) -> None:
        self._signs = signs

    def restore(self, stored: Mapping[str, str]) -> None:
        for name, sign in self._signs.items():
            sign.restore(stored.get(f"v1/{name}", "0 0"))

    def judge(self, now_s: float, name: str, bad: bool | None, measurement: float | None = None) -> list[Effect]:
        """A verdict of `None` changes nothing: unknown is neither ill nor well."""
        sign = self._signs[name]
        if bad is None or sign.is_settled_on(bad):
            return []
        stood = self._stands(sign.kind)
        sign.weigh(bad)
        effects: list[Effect] = []
        if self._stands(sign.kind) != stood:
            effects.append(Send(Trouble(sign.kind, now_s, over=stood, measurement=measurement or 0.0)))
        return [*effects, Write({f"v1/{name}": sign.dump()})]

    def _stands(self, kind: TroubleKind) -> bool:
        return any(sign.shown for sign in self._signs.values() if sign.kind == kind)
