"""Programs and libraries that tests need."""

import os
import shutil
import subprocess
import tempfile
from ctypes.util import find_library

from filelock import FileLock


def program(names, packages, find=shutil.which):
    """The first of `names` on the PATH. Root gets it from apt if there is none."""
    with FileLock(f"{tempfile.gettempdir()}/apt-install-{os.getuid()}.lock"):
        if not any(map(find, names)) and os.geteuid() == 0:
            subprocess.run(["apt-get", "update", "-qq"], check=True)
            install = ["apt-get", "install", "-qq", "--no-install-recommends"]
            subprocess.run([*install, *packages], check=True)
    found = next(filter(None, map(find, names)), None)
    assert found, f"this test needs {names[0]}: apt install {packages[0]}"
    return found


def opengl():
    """Lets MuJoCo draw without a display or a GPU."""
    program(["OSMesa"], ["libosmesa6"], find_library)
