"""The consoles that displays share. A name such as "[bold]", or one with an escape sequence in it, stays text."""

from collections.abc import Iterable

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment
from rich.table import Table

from twin.wording import harmless


class _Plain(Console):
    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterable[Segment]:
        for segment in super().render(renderable, options):
            yield segment if segment.control else Segment(harmless(segment.text), segment.style)


class _Aside(_Plain):
    """For news along the way. The work goes on when nobody reads it any more."""

    def on_broken_pipe(self) -> None:
        self.quiet = True


console = _Plain(markup=False, highlight=False, emoji=False)
status = _Aside(markup=False, highlight=False, emoji=False, stderr=True)


def table_of(*headings: str, gap: int = 3) -> Table:
    return Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, gap - 2))
