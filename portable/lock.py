"""Rewrites the lock file from pyproject.toml: `./run python -m portable.lock [UV OPTION...]`.

Versions already locked are kept, unless `--upgrade` or `--upgrade-package NAME` is given.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .steps import LOCK, WHEEL_PYTHONS, requirements

HEADER = "# Versions for ./run, as pip constraints. Regenerate: ./run python -m portable.lock\n"
# Which of these torch needs depends on its build, so they are left to its own metadata.
CUDA = ("cuda-", "nvidia-", "triton==")


def main(options: list[str]) -> int:
    root = Path(__file__).resolve().parents[1]
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(shutil.copy(root / LOCK, folder))
        command = ["uv", "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate"]
        command += ["--python-version", WHEEL_PYTHONS[0], "--output-file", str(draft), *options]
        wanted = "\n".join(requirements(root, wheels=True))
        if code := subprocess.run(command, input=wanted, text=True, check=False).returncode:
            return code
        pins = draft.read_text().splitlines(keepends=True)
    (root / LOCK).write_text(HEADER + "".join(pin for pin in pins if not pin.startswith(CUDA)))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
