"""The command line. Heavy imports wait inside the commands, so that `--help` answers at once."""

from report_gen.cli.commands import cli
from report_gen.cli.process import own_process


def main() -> None:
    with own_process():
        cli(prog_name="report-gen")
