"""What the page of a run shows."""

from pathlib import Path

from twin.report import timeline
from twin.report.charts import charts
from twin.report.estimates import topics_of
from twin.report.items import causes_of, delay_bars, items_of
from twin.report.pictures import pictures_of
from twin.report.run import read_run
from twin.report.site_map import site_map
from twin.report.templating import render
from twin.report.verdict import verdict_on
from twin.runtime.station import Progress
from twin.scoring.result import consumers_of


def run_page(file: Path, *, pictures: bool, progress: Progress | None) -> str:
    run = read_run(file)
    summary, items, nights = run.summary, items_of(run.summary), timeline.nights(run)
    frames, picture_notes = pictures_of(run, items, progress) if pictures else ([], [])
    shown = {
        "name": summary.name,
        "run": run,
        "summary": summary,
        "verdict": verdict_on(summary, items),
        "items": items,
        "map": site_map(run, items),
        "lanes": timeline.lanes(run, items),
        "nights": [timeline.spell(run, "night", *times_s) for times_s in nights],
        "ticks": {timeline.place(run, time_s): text for time_s, text in timeline.ticks(run).items()},
        "pictures": frames,
        "picture_notes": picture_notes,
        "causes": causes_of(items),
        "bars": delay_bars(items),
        "plots": list(charts(run, nights)),
        "consumers": consumers_of(summary.nodes),
        "settings": run.settings,
        "topics": topics_of(summary.nodes, run.profiles),
    }
    return render("run", shown)
