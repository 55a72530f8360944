"""The files that several commands know by name, and whose results a folder holds."""

from collections.abc import Callable

SUMMARY, ALERTS, SCORES = "summary.json", "alerts.jsonl", "scores.csv"
SERIES, EXHIBITS, REPORT = "series.json", "exhibits.json", "report.html"


def written_by(has: Callable[[str], bool]) -> str | None:
    """`run` or `watch`, for the set of files in which `has` finds a name. Both write a summary."""
    if has(SUMMARY):
        return "run" if has(SERIES) or has(EXHIBITS) else "watch" if has(SCORES) else None
    return None
