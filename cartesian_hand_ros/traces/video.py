"""Video files, written a frame at a time so that none is kept in memory."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ctypes.util import find_library
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from PIL import GifImagePlugin, Image

from ..errors import HandError

WIDTH, HEIGHT = 640, 480
FRAMES_PER_S = {".gif": 10, ".mp4": 25}
UNCHANGED = 255  # the transparent entry of a GIF frame's palette

AddFrame = Callable[[np.ndarray], None]


def choose_renderer() -> None:
    """Without a display, have MuJoCo draw off screen. It reads this when it is first imported."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        for library in ("OSMesa", "EGL"):
            if find_library(library):
                os.environ.setdefault("MUJOCO_GL", library.lower())


@contextmanager
def gif(path: Path) -> Iterator[AddFrame]:
    """Pillow's `save` would hold every frame. Here each stores only what has changed."""
    before: np.ndarray | None = None

    def add(frame: np.ndarray) -> None:
        nonlocal before
        if before is None:
            screen = Image.fromarray(frame).quantize()
            file.writelines(GifImagePlugin.getheader(screen, info={"loop": 0})[0])
        changed = (frame != (~frame if before is None else before)).any(axis=2)
        before = frame
        box = Image.fromarray(changed).getbbox() or (0, 0, 1, 1)
        patch = Image.fromarray(frame).crop(box).quantize(UNCHANGED)
        patch.putpalette(bytes(patch.getpalette() or ()).ljust(3 * (UNCHANGED + 1), b"\0"))
        patch.paste(UNCHANGED, mask=Image.fromarray(~changed).crop(box))
        file.writelines(
            GifImagePlugin.getdata(
                patch,
                box[:2],
                duration=1000 / FRAMES_PER_S[".gif"],
                transparency=UNCHANGED,
                disposal=1,
                include_color_table=True,
            )
        )

    with path.open("wb") as file:
        yield add
        file.write(b";")


@contextmanager
def mp4(path: Path) -> Iterator[AddFrame]:
    if not (ffmpeg := shutil.which("ffmpeg")):
        raise HandError("an MP4 needs ffmpeg, which is not on the PATH; install it, or use .gif")
    raw = f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {FRAMES_PER_S['.mp4']} -i -"
    command = [ffmpeg, "-v", "error", *raw.split(), "-pix_fmt", "yuv420p", str(path.absolute())]

    def add(frame: np.ndarray) -> None:
        assert encoder.stdin
        with suppress(BrokenPipeError):  # its exit status will tell
            encoder.stdin.write(frame.tobytes())

    with TemporaryFile() as log:
        # In a session of its own it outlives a Ctrl-C, and finishes the file.
        encoder = subprocess.Popen(
            command, stdin=subprocess.PIPE, stderr=log, start_new_session=True
        )
        try:
            yield add
        finally:
            encoder.communicate()
        if encoder.returncode:
            log.seek(0)
            raise HandError(f"ffmpeg failed: {log.read(500).decode(errors='replace').strip()}")


ENCODERS = {".gif": gif, ".mp4": mp4}
