"""Programs that tests need."""

import os
import shutil
import subprocess
import tempfile

from filelock import FileLock


def program(names, packages):
    """The first of `names` on the PATH. Root gets it from apt if there is none."""
    with FileLock(f"{tempfile.gettempdir()}/apt-install-{os.getuid()}.lock"):
        if not any(map(shutil.which, names)) and os.geteuid() == 0:
            subprocess.run(["apt-get", "update", "-qq"], check=True)
            install = ["apt-get", "install", "-qq", "--no-install-recommends"]
            subprocess.run([*install, *packages], check=True)
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"this test needs {names[0]} on the PATH: apt install {packages[0]}"
    return found
