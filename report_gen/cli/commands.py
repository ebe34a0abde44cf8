import os
import tempfile
from pathlib import Path
from typing import Any

import click

from report_gen.cli.digest import digest
from report_gen.cli.flags import DRAWING, EVERY, config_flag, flags, given
from report_gen.cli.parsing import OnceEach, WithHeadings
from report_gen.cli.process import libraries_for
from report_gen.cli.terminal import is_watched, progress_bar, tell
from report_gen.errors import ReportGenError, without_passwords
from report_gen.pipeline.preflight import check_settings
from report_gen.pipeline.sources import Sources
from report_gen.settings import Settings, load_settings
from report_gen.settings.options import READING, SIDE_INPUTS
from report_gen.version import __version__

PATH = click.Path(path_type=Path)
DEBUG_HINT = "Run it again with REPORT_GEN_DEBUG=1 to see where it failed."


class Commands(click.Group):
    """Ends every failure with a few lines and its exit code."""

    command_class = OnceEach

    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order in which they are declared, which starts with what a newcomer needs."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(without_passwords(error.format_message()), error.ctx) from None
        except (click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except ReportGenError as error:
            message, exit_code = str(error), error.exit_code
        except Exception as error:
            if os.environ.get("REPORT_GEN_DEBUG"):
                raise
            message, exit_code = f"{type(error).__name__}: {error}\n{DEBUG_HINT}", 1
        click.echo(f"Error: {without_passwords(message)}", err=True)
        raise click.exceptions.Exit(exit_code)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="report-gen")
def cli() -> None:
    """Audit a model group by group, and write a PDF for the business owner."""


@cli.command(cls=WithHeadings)
@click.argument("data", required=False)
@config_flag
@flags(*EVERY)
def run(config: str | None, **options: Any) -> None:
    """Audit a table and write a run folder.

    \b
    report-gen run scored.csv --outcome bought --score prob --group segment
    """
    settings = load_settings(given(options), config)
    _run(Sources.named_in(settings), settings)


@cli.command()
@flags(*DRAWING, "splits", "task")
def demo(**options: Any) -> None:
    """Write a sample report, from built-in data."""
    task = load_settings(given(options)).task  # a mistake answers before the data is made
    from report_gen.pipeline.commands.demo import demo_sources

    with tempfile.TemporaryDirectory(prefix="report-gen-") as folder:
        sources, defaults = demo_sources(Path(folder), task)
        _run(sources, load_settings(defaults | given(options)))


@cli.command()
@click.argument("data", type=PATH)
@click.option("--to", type=PATH, default="audit.toml", metavar="FILE", help="Where to write it.")
@flags(*READING, "date_format")
def init(data: Path, to: Path, **options: Any) -> None:
    """Look at a table and write an audit.toml to start from."""
    settings = load_settings(given(options))
    from report_gen.pipeline.commands.init import write_starter

    tell(settings, *write_starter(data, to, settings))


cli.add_command(digest)


@cli.command()
@click.argument("run", type=PATH)
@config_flag
@flags(*DRAWING)
def render(run: Path, config: str | None, **options: Any) -> None:
    """Draw a finished run again, in another language, format or look."""
    from report_gen.pipeline.restyle import restyled
    from report_gen.pipeline.run import redraw
    from report_gen.publish.archive import open_run

    audit, settings = restyled(open_run(run), given(options), config)
    tell(settings, *redraw(audit, settings))


@cli.command()
@click.argument("run", type=PATH)
@click.argument("data", type=PATH)
@click.option("--to", type=PATH, required=True, metavar="FILE", help="The new file to write.")
@click.option("--remedy", metavar="KEY", help="Apply a remedy; `best` is the recommended one.")
@click.option(
    "--hold-close-calls", is_flag=True, help="Leave them empty, even where that is not advised."
)
@click.option("--per-group", metavar="COL", help="Use the cut-off of each group of this column.")
@click.option("--flagged-only", is_flag=True, help="With --per-group, change only flagged groups.")
@click.option(
    "--assured", is_flag=True, help="Use cut-offs that reach the target recall with 95% confidence."
)
@flags("score", "prediction", "class_scores", "top", "model", "trust_model", *READING, "quiet")
def decide(run: Path, data: Path, to: Path, **options: Any) -> None:
    """Add a run's recommendation to new rows."""
    from report_gen.pipeline.commands.decide import Choice, decide_file
    from report_gen.publish.archive import open_run

    chosen = {key: options.pop(key) for key in Choice._fields if key in options}
    audit, choice = open_run(run), Choice(**chosen)
    settings = load_settings(given(options), base=audit.settings.for_new_rows())
    notices = decide_file(run, audit, data, to, settings, choice, options["model"])
    for notice in notices:
        click.echo(notice, err=True)
    tell(settings, to)


@cli.command()
@click.argument("run", type=PATH)
@click.argument("data", type=PATH)
@click.option("--to", type=PATH, required=True, metavar="FILE", help="The new file to write.")
@flags("joins", "train", "model", "trust_model", *READING, "quiet")
def errors(run: Path, data: Path, to: Path, **options: Any) -> None:
    """List the rows behind a run's faults, worst first."""
    from report_gen.pipeline.commands.errors import errors_file
    from report_gen.publish.archive import open_run

    typed = load_settings(given(options))
    sources = Sources(data, None, typed.train, typed.model, joins=typed.joins)
    for notice in errors_file(run, open_run(run), sources, to, given(options)):
        click.echo(notice, err=True)
    tell(typed, to)


@cli.command()
@click.argument("run", type=PATH)
@click.argument("data", required=False)
@flags(*SIDE_INPUTS, "joins", "trust_model", "quiet")
def verify(run: Path, data: str | None, **options: Any) -> None:
    """Check that a run folder is unchanged.

    Given DATA, also compute its figures again.
    """
    settings = load_settings(given(options) | {"data": data})
    from report_gen.pipeline.commands import verify

    sources = Sources.named_in(settings) if data else None
    tell(settings, *verify.verify(run, sources, trust_model=settings.trust_model))


def _run(sources: Sources, settings: Settings) -> None:
    check_settings(sources, settings)
    with libraries_for(settings), progress_bar(settings) as progress:
        from report_gen.pipeline.run import run

        published = run(sources, settings, progress)
    if is_watched(settings):
        from report_gen.report import summary

        click.echo(summary(published.audit), err=True)
    tell(settings, *published.files)
    if published.mail_error:
        click.echo(f"Error: {published.mail_error}", err=True)
    if published.audit.exit_code:
        result = "is not met" if published.audit.exit_code == 4 else "is undecided"
        click.echo(f"An approval rule {result}. See {published.files[0]}", err=True)
    raise click.exceptions.Exit(published.exit_code)
