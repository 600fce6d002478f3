"""`./run bench [--json] [NAME ...]`. Exits 1 if a target is missed."""

import json
import os
import pkgutil
import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

folder = Path(__file__).parent
names = [found.name for found in pkgutil.iter_modules([str(folder)]) if found.name[0] != "_"]
parser = ArgumentParser(prog="./run bench")
parser.add_argument("--json", action="store_true", help="print a list of name, value, target, met")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"only some of: {', '.join(names)}")
options = parser.parse_args()
if unknown := set(options.names) - set(names):
    parser.error(f"unknown benchmark {', '.join(unknown)}; choose from {', '.join(names)}")

# The tests' way of starting nodes serves here too.
sys.path.append(str(folder.parent / "test"))
torch.set_num_threads(1)
figures = []
with TemporaryDirectory() as home:
    os.environ["CARTESIAN_HAND_HOME"] = home
    for name in options.names or names:
        for figure in import_module(f"benchmarks.{name}").measure():
            figures.append(figure)
            verdict = "" if figure.met else "MISSED"
            line = f"{figure.name:72}{figure.value:>10g}  {figure.target:8}{verdict}"
            print(line.rstrip(), file=sys.stderr if options.json else sys.stdout, flush=True)
if options.json:
    print(json.dumps([figure._asdict() for figure in figures], indent=2))
sys.exit(0 if all(figure.met for figure in figures) else 1)
