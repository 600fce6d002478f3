"""The simulated hand and its world. docs/simulation.md describes the physics."""

from .simulation import Simulation

__all__ = ["Simulation"]
