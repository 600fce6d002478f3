"""Plots and videos of a run. Importing this does not import MuJoCo; see `choose_renderer`."""

from .recording import Recording, recording
from .timeline import Timeline
from .video import choose_renderer

__all__ = ["Recording", "Timeline", "choose_renderer", "recording"]
