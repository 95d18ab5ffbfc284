"""`install`, `uninstall` and `doctor`."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import click

from logit_xl.cli.terminal import say
from logit_xl.errors import LogitError
from logit_xl.hosts.setup import Check, check_statistics, compile_bytecode

SPREADSHEETS = {"excel": "Excel", "calc": "LibreOffice Calc"}
HOSTS = ({"menu": "the Start menu"} if sys.platform == "win32" else {}) | SPREADSHEETS
NO_SPREADSHEET = (
    'Found neither Excel for Windows nor LibreOffice. "logit-xl report" writes workbooks that need no add-in.'
)
_host_argument = click.argument("host", type=click.Choice(list(HOSTS), case_sensitive=False), required=False)


def _installer(host: str) -> ModuleType:
    return import_module(f"logit_xl.hosts.{host}.install")


def _named_or_present(host: str | None) -> list[str]:
    hosts = [host] if host else [name for name in HOSTS if _installer(name).present()]
    if not hosts:
        raise LogitError(NO_SPREADSHEET)
    if not host and hosts == ["menu"]:
        say(NO_SPREADSHEET)
    return hosts


@click.command()
@_host_argument
@click.option(
    "--to",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="Only write the add-in files, into this folder.",
)
def install(host: str | None, directory: Path | None) -> None:
    """Add the formulas to Excel and LibreOffice Calc.

    With no name, to whichever of them is on this computer. Close them first.
    On Windows it also puts the app in the Start menu, whose name here is "menu".
    """
    if directory:
        for name in [host] if host else SPREADSHEETS:
            for path in _installer(name).write_files(directory):
                say(f"Wrote {path}")
        return
    compile_bytecode()
    statistics = check_statistics()
    if not statistics.ok:
        raise LogitError(f"A trial fit failed: {statistics.detail}. {statistics.remedy}")
    refusals = []
    for name in _named_or_present(host):
        try:
            _installer(name).install()
        except LogitError as error:
            refusals.append(str(error))  # one host's trouble must not cost the user the others
            continue
        if name in SPREADSHEETS:
            say(f"Installed for {HOSTS[name]}. Start it afresh and type =AVG_PROB( in a cell.")
        else:
            say(f"Added logit_xl to {HOSTS[name]}. It opens the app.")
    if refusals:
        raise LogitError(" ".join(refusals))


@click.command()
@_host_argument
def uninstall(host: str | None) -> None:
    """Take the formulas out of Excel and LibreOffice Calc.

    On Windows it also takes the app out of the Start menu.
    """
    for name in [host] if host else HOSTS:
        removed = _installer(name).uninstall()
        say(f"Removed from {HOSTS[name]}." if removed else f"Was not installed for {HOSTS[name]}.")


@click.command()
@_host_argument
def doctor(host: str | None) -> None:
    """Check the add-ins, and say how to mend what is wrong."""
    # The installers import the statistics, so they can say nothing until those work.
    if not _report([check_statistics()]):
        raise SystemExit(1)
    if not _report([check for name in _named_or_present(host) for check in _installer(name).diagnose()]):
        raise SystemExit(1)
    say('All is well. "logit-xl new selfcheck" writes a workbook that tests the rest from inside.')


def _report(checks: list[Check]) -> bool:
    for check in checks:
        say(f"{'ok  ' if check.ok else 'FAIL'}  {check.name}: {check.detail}")
        if not check.ok:
            say(f"      {check.remedy}")
    return all(check.ok for check in checks)
