"""The `logit-xl` command. Each command loads what it needs only when it runs, so that --help is instant."""

import atexit
import gc
from typing import Any

import click

from logit_xl import __version__
from logit_xl.cli import addins, app, evaluate, fill, new, predict, report, web
from logit_xl.cli.refusals import worded
from logit_xl.cli.terminal import printable
from logit_xl.errors import LogitError, quoted


class _Commands(click.Group):
    """The group of commands, which prints every refusal as one line, with no traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        gc.disable()  # it would walk the millions of cells over and over, and a command soon ends
        atexit.register(gc.freeze)  # nor need it walk them on the way out
        try:
            return super().invoke(ctx)
        except LogitError as error:
            raise click.ClickException(printable(worded(error))) from error
        except click.UsageError as error:
            hint = f" See {error.ctx.command_path} --help." if error.ctx else ""
            raise click.UsageError(printable(error.format_message()) + hint) from error
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has had enough
        except OSError as error:
            about = f": {quoted(error.filename, 200)}" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{about}.") from error
        except MemoryError:
            raise click.ClickException("Out of memory. Keep only the rows and columns needed.") from None
        finally:
            gc.enable()


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, message="logit-xl %(version)s")
def main() -> None:
    """Logistic regression in a spreadsheet, answered in probabilities.

    To point and click: logit-xl app

    To see a report: logit-xl report --example poverty
    """


for _command in (app.app, report.report, predict.predict, evaluate.evaluate, new.new, fill.fill):
    main.add_command(_command)
for _command in (addins.install, addins.uninstall, addins.doctor, web.web):
    main.add_command(_command)
