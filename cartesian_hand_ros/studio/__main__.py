"""`python -m cartesian_hand_ros.studio`, which is `cartesian-hand studio`."""

import sys

from ..cli import main

sys.exit(main(["studio", *sys.argv[1:]]))
