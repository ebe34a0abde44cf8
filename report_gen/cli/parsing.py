"""Where the commands depart from click's own parsing and help."""

import click

from report_gen.settings.options import OPTIONS


class OnceEach(click.Command):
    """Refuses an option that is given twice with different values, where click keeps the last."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        single = [
            p for p in self.params if isinstance(p, click.Option) and not (p.multiple or p.is_flag)
        ]
        collecting = [
            click.Option([*p.opts, str(p.name)], multiple=True) if p in single else p
            for p in self.params
        ]
        typed, _, _ = (
            click.Command(self.name, params=collecting).make_parser(ctx).parse_args(args[:])
        )
        for option in single:
            if isinstance(values := typed.get(str(option.name)), list) and len(set(values)) > 1:
                raise click.UsageError(f"{option.opts[0]} was given twice. Give it once.", ctx)
        return super().parse_args(ctx, args)


class WithHeadings(OnceEach):
    """Lists its many options by job, with what a newcomer needs first."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                option = OPTIONS.get(str(param.name), OPTIONS["data"])
                records.setdefault(option.heading, []).append(record)
        for heading, listed in records.items():
            with formatter.section(heading):
                formatter.write_dl(listed)
