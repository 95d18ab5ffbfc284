"""The one command. It prints Markdown tables."""

import os
import platform
from importlib import import_module
from importlib.metadata import version

import click

from benchmarks.measure import DisagreementError, table_header

COMPARISONS = (
    "fitting", "category", "other_models", "grids", "survey", "report", "cells", "memory", "scaling",
    "start", "page",
)  # fmt: skip
HOSTS = ("python", "command", "calc", "com")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*COMPARISONS, *HOSTS]))
@click.option("--quick", is_flag=True, help="Small data and few rounds: shows only that the benchmarks work.")
def main(parts: tuple[str, ...], quick: bool) -> None:
    """Run logit_xl and its peers on the same generated data, and stop if their answers differ.

    With no part named, all are run. The parts python, command, calc and com time every function through
    that host. Peers come with the `benchmark` extra. survey and other_models need R with survey, rms and
    mice; calc needs LibreOffice, and com Wine.
    """
    parts = parts or (*COMPARISONS, *HOSTS)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "pandas", "statsmodels"))
    click.echo(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {libraries}"
    )
    click.echo(" ".join(f"{name}={value}" for name, value in os.environ.items() if "OPENBLAS" in name))
    try:
        if comparisons := [part for part in parts if part in COMPARISONS]:
            click.echo("\n" + table_header("Work", "Ours", "Against", "That", "That ÷ ours", "Target"))
        for part in comparisons:
            for comparison in import_module(f"benchmarks.{part}").run(quick):
                click.echo(comparison)
        for host in (part for part in parts if part in HOSTS):
            click.echo(import_module("benchmarks.sweep").run(host, quick))
    except DisagreementError as error:
        raise click.ClickException(f"The answers differ. {error}") from error


main()
