from typing import Any

import click

from report_gen.cli.flags import config_flag, flags, given
from report_gen.cli.parsing import OnceEach
from report_gen.cli.terminal import is_watched, progress_bar, tell
from report_gen.cores import can_fork
from report_gen.pipeline.digest import FLAGS, TIME_LIMIT


@click.command(cls=OnceEach)
@click.argument("items", nargs=-1, required=True, metavar="ITEM...")
@config_flag
@flags(*FLAGS)
@click.option(
    "--time-limit",
    type=float,
    default=TIME_LIMIT,
    metavar="MINUTES",
    help=f"Give up on a model that takes longer. [default: {TIME_LIMIT:g}]",
)
def digest(items: tuple[str, ...], config: str | None, time_limit: float, **options: Any) -> None:
    """One report over several models, worst first.

    An ITEM is a model's audit.toml, which is run, or a run folder.
    """
    fork = can_fork()
    from report_gen.pipeline.digest.items import plan

    planned, settings = plan(items, given(options), config)
    from report_gen.pipeline.digest.publishing import publish

    with progress_bar(settings) as progress:
        result = publish(planned, settings, progress, time_limit=time_limit, fork=fork)
    if is_watched(settings):
        click.echo(repr(result), err=True)
    tell(settings, *result.files)
    for error in result.errors:
        click.echo(f"Error: {error}", err=True)
    for row in result.models:
        if row.exit_code in (4, 5):
            status = "is not met" if row.exit_code == 4 else "is undecided"
            click.echo(f"{row.name}: an approval rule {status}.", err=True)
    raise click.exceptions.Exit(result.exit_code)
