"""What the commands show on screen: progress, and tables to read."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Event, Thread
from unicodedata import category

import click

_WIDEST = 36


def printable(text: str) -> str:
    """One line, with none of the control characters by which a cell could command the terminal."""
    return "".join("?" if category(letter) in ("Cc", "Cs") else letter for letter in " ".join(text.split()))


def say(text: str = "", err: bool = False) -> None:
    """Print a line. A console that lacks a character such as × shows ? in its place."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(text.encode(encoding, "replace").decode(encoding), err=err)


@contextmanager
def progress(steps: int) -> Iterator[Callable[[str], None]]:
    """A function to call as each step begins. The bar shows only on a terminal, and only after a second."""
    from tqdm import tqdm

    layout = "{desc} {bar:20} step {n} of {total}, {elapsed}"
    with tqdm(total=steps, bar_format=layout, delay=1, miniters=0, leave=False, disable=None) as bar:
        finished = Event()

        def keep_time() -> None:
            while not finished.wait(0.5):
                bar.update(0)

        def begin(step: str) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update()

        clock = Thread(target=keep_time, daemon=True)
        clock.start()
        try:
            yield begin
        finally:
            finished.set()
            clock.join()


def show_table(rows: Sequence[Sequence[str]], left: int) -> None:
    """Aligned columns. The first `left` of them, and the last, hold words."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = [
            cell.ljust(width) if at < left or at == len(row) - 1 else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        say("  ".join(padded).rstrip())
