"""`ros2 hand`: the same commands, as an extension of the ros2 tool."""

import os
from argparse import REMAINDER, ArgumentParser, Namespace
from typing import NoReturn

from ament_index_python import get_package_prefix
from ros2cli.command import CommandExtension


class HandCommand(CommandExtension):
    """Run tasks on a Cartesian Hand, and look after it."""

    def add_arguments(self, parser: ArgumentParser, cli_name: str) -> None:
        # With no option prefix, this parser passes everything on, --help included.
        parser.prefix_chars = "\0"
        parser.add_argument("words", nargs=REMAINDER)

    def main(self, *, parser: ArgumentParser, args: Namespace) -> NoReturn:
        # ros2 runs on ROS's own Python, which lacks the libraries of the virtual environment.
        program = f"{get_package_prefix('cartesian_hand')}/bin/cartesian-hand"
        os.execv(program, [program, *args.words])
