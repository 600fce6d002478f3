"""The simulated hand and its world. docs/simulation.md describes the physics."""

from .engines import Engine
from .runs import Results, open_simulation, run, run_warp
from .simulation import Simulation
from .training import Environment, Transition

__all__ = [
    "Engine",
    "Environment",
    "Results",
    "Simulation",
    "Transition",
    "open_simulation",
    "run",
    "run_warp",
]
