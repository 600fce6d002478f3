"""Follows a run, and writes its plot and its video."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import HandError
from ..home import saving
from ..results import RunResult, TaskEvent
from .timeline import Timeline
from .video import ENCODERS, FRAMES_PER_S, HEIGHT, WIDTH, AddFrame

if TYPE_CHECKING:
    from ..flow.run import Run
    from ..flow.station import Station

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
SPEEDS = (0.1, 100.0)


class Recording:
    """Give `on_tick` and `on_event` to a run. It follows the first env."""

    def __init__(self, plots: bool, add_frame: AddFrame | None, frame_s: float) -> None:
        self.timeline = Timeline() if plots else None
        self.title = ""
        self._add_frame, self._frame_s = add_frame, frame_s
        self._ticks, self._frames, self._last_tick = 0, 0, -1

    def on_tick(self, run: "Run", station: "Station") -> None:
        state = station.guard.state
        if state.tick == self._last_tick:  # the run only looked at the world
            return
        seconds = self._ticks / station.hand.config.control_hz
        self._ticks, self._last_tick = self._ticks + 1, state.tick
        if self.timeline:
            self.timeline.add(seconds, state, run.progress())
        while self._add_frame and self._frames * self._frame_s <= seconds + 1e-9:
            simulation: Any = station.hand
            self._add_frame(simulation.render(0, WIDTH, HEIGHT))
            self._frames += 1

    def on_event(self, event: TaskEvent) -> None:
        if self.timeline and event.kind == "retry" and event.env == 0:
            self.timeline.mark_retry()

    def describe(self, task: str, result: RunResult) -> None:
        outcome = "succeeded" if result.success else result.reason
        self.title = f"{task} on {result.backend}: {outcome}"


@contextmanager
def recording(
    plot: Path | None = None,
    video: Path | None = None,
    *,
    video_speed: float = 1.0,
    overwrite: bool = False,
) -> Iterator[Recording]:
    """The files appear when the block ends. Whatever would prevent them is raised on entry.

    A video is of a simulation, and shows `video_speed` seconds of it in each second.
    """
    if not SPEEDS[0] <= video_speed <= SPEEDS[1]:
        raise HandError(f"a video's speed must be from 0.1 to 100, got {video_speed:g}")
    with ExitStack() as stack:
        plot_draft = plot and _draft(stack, plot, PLOT_SUFFIXES, overwrite)
        with ExitStack() as film:
            add_frame, frame_s = None, 0.0
            if video:
                suffix = video.suffix.lower()
                draft = _draft(film, video, ENCODERS, overwrite)
                add_frame = film.enter_context(ENCODERS[suffix](draft))
                frame_s = video_speed / FRAMES_PER_S[suffix]
                _check_rendering()
            yield (record := Recording(bool(plot), add_frame, frame_s))
        if plot_draft and record.timeline:
            from .plot import figure_of

            figure_of(record.timeline.samples, record.title).savefig(plot_draft)


def _draft(stack: ExitStack, path: Path, suffixes: Collection[str], overwrite: bool) -> Path:
    if path.suffix.lower() not in suffixes:
        raise HandError(f"{path}: the name must end in {' or '.join(suffixes)}")
    try:
        if path.is_dir():
            raise HandError(f"{path} is a folder")
        if not overwrite and (path.exists() or path.is_symlink()):
            raise HandError(f"{path} already exists; give --overwrite to replace it")
        return stack.enter_context(saving(path, overwrite=overwrite))
    except OSError as error:
        raise HandError(f"cannot write {path}: {error.strerror}") from None


def _check_rendering() -> None:
    from ..config import SIM_HAND
    from ..scene import Scene
    from ..sim.camera import Camera

    Camera(SIM_HAND, Scene(version=1), 1, 1).close()
