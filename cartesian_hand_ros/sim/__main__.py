"""`python -m cartesian_hand_ros.sim --task NAME`, which is `cartesian-hand run NAME`."""

import sys
from argparse import ArgumentParser

from ..cli import main

parser = ArgumentParser(epilog="Takes the options of `cartesian-hand run` too.", allow_abbrev=False)
parser.add_argument("--task", required=True, help="a task or a flow, by name or file")
known, rest = parser.parse_known_args()
sys.exit(main(["run", known.task, *rest]))
