"""Progress bars. They are silent unless the command line, or a caller, turns them on."""

from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

T = TypeVar("T")

_display: ContextVar[Progress | None] = ContextVar("display", default=None)


@contextmanager
def showing_progress(console: Console) -> Iterator[None]:
    """Draw a bar on `console` for each `track` inside the block."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    display = Progress(
        *columns,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
        display.live.stop()


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    display = _display.get()
    if display is None:
        yield from items
        return
    task = display.add_task(description, total=len(items) if isinstance(items, Sized) else total)
    display.start()
    try:
        for item in items:
            yield item
            display.advance(task)
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.live.stop()
