"""logit-xl app"""

import gc
import webbrowser
from pathlib import Path

import click

from logit_xl.cli.options import FILE
from logit_xl.errors import LogitError, quoted


@click.command(short_help="Open the point-and-click page in your browser.")
@click.argument("file", type=FILE, required=False)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def app(file: Path | None, no_browser: bool) -> None:
    """Open a page on which you drop a file, click the outcome and get the answer.

    With FILE, the page starts from it. Only this computer can reach the page. The command ends soon after
    you close it, or when you press Ctrl+C.
    """
    from logit_xl.app.jobs import Jobs
    from logit_xl.app.server import serving

    if file and not file.is_file():
        raise LogitError(f"There is no file {quoted(file, 200)}.")
    gc.enable()  # this command may run all day
    jobs = Jobs()
    with serving(jobs, file) as address:
        click.echo(f"logit_xl is at {address}")
        if not no_browser:
            webbrowser.open(address)
        jobs.work()
