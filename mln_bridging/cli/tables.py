"""Tables in the terminal."""

from rich import box
from rich.table import Table as RichTable
from rich.text import Text

from mln_bridging.cli.console import say, stdout
from mln_bridging.report.escaping import one_line
from mln_bridging.report.tables import Table

_UNLIMITED = 10_000


def show(table: Table) -> None:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, is_numeric in zip(table.header, table.is_numeric, strict=True):
        drawn.add_column(Text(one_line(name)), justify="right" if is_numeric else "left")
    for row in table.rows:
        drawn.add_row(*(Text(one_line(str(cell))) for cell in row))
    stdout.print(Text(one_line(table.title), style="bold"), soft_wrap=True)
    # A long line is better than a figure that is cut short.
    drawn.width = stdout.measure(drawn, options=stdout.options.update_width(_UNLIMITED)).maximum
    stdout.print(drawn, crop=False)
    if table.note:
        stdout.print(Text(one_line(table.note), style="dim"), soft_wrap=True)
    say("")
