"""The command line of `./run`."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from .environment import LOWEST, Environment
from .steps import SetupError, set_up

USAGE = """\
usage: ./run demo [ARG...]    unscrew a simulated bottle's cap through the ROS 2 action
       ./run test [ARG...]    linters, type checker and tests; arguments go to pytest
       ./run bench [--json]   speed figures against their targets
       ./run COMMAND...       any command, in the environment
       ./run --lowest ...     the same, with the oldest libraries that pyproject.toml allows

What is missing is set up first, in .run/. Delete that folder to start afresh.
"""

CHECKS = (
    ["ruff", "check", "--quiet"],
    ["ruff", "format", "--check", "--quiet"],
    ["mypy"],
    ["lint-imports", "--no-logo"],
)
# One more than there are cores, because tests of real nodes spend much of their time waiting.
WORKERS = min(len(os.sched_getaffinity(0)) + 1, 6)


def main(argv: list[str]) -> int:
    """Become the command in `argv`, or return the exit code that says why not."""
    inherited = dict(os.environ)
    if argv[:1] == ["--lowest"]:
        argv, inherited[LOWEST] = argv[1:], "1"
    if not argv:
        sys.stderr.write(USAGE)
        return 2
    if argv[0] in ("-h", "--help"):
        sys.stdout.write(USAGE)
        return 0
    try:
        env = Environment(Path(__file__).resolve().parents[1], inherited)
        set_up(env)
        return _dispatch(argv, env)
    except (SetupError, OSError) as error:
        print(f"run: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _dispatch(argv: list[str], env: Environment) -> int:
    variables = env.variables()
    match argv:
        case ["demo", *args]:
            argv = ["cartesian-hand", "demo", *args]
        case ["bench", *args]:
            os.chdir(env.root)
            argv = ["python", "-m", "benchmarks", *args]
        case ["test", *args]:
            os.chdir(env.root)
            checks = () if env.lowest else CHECKS  # Their verdict is for the locked versions.
            failed = [check for check in checks if subprocess.call(check, env=variables)]
            if failed:
                print("run: failed:", ", ".join(map(" ".join, failed)), file=sys.stderr)
                return 1
            argv = ["pytest", "-n", str(WORKERS), *args]

    # Python ignores these two, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    try:
        os.execvpe(argv[0], argv, variables)
    except OSError as error:
        raise SetupError(f"cannot run {argv[0]!r}: {error.strerror}") from None
