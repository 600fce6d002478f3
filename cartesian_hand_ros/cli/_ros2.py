"""`ros2 hand`: the same commands, as an extension of the ros2 tool."""

from argparse import REMAINDER, ArgumentParser, Namespace

from ros2cli.command import CommandExtension

from . import main


class HandCommand(CommandExtension):
    """Run tasks on a Cartesian Hand, and look after it."""

    def add_arguments(self, parser: ArgumentParser, cli_name: str) -> None:
        # With no option prefix, this parser passes everything on, --help included.
        parser.prefix_chars = "\0"
        parser.add_argument("words", nargs=REMAINDER)

    def main(self, *, parser: ArgumentParser, args: Namespace) -> int:
        return main(args.words)
