"""Where the environment lives, and the variables that activate it."""

import os
from collections.abc import Mapping
from pathlib import Path

FOLDER = ".run"
SEARCH_PATHS = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH")
DISCOVERY = "ROS_AUTOMATIC_DISCOVERY_RANGE"
LOWEST = "CARTESIAN_HAND_LOWEST"  # Set by --lowest, so that a nested ./run stays there.


class Environment:
    """A checkout's virtual environment and colcon builds, on a sourced ROS 2 or on the wheels."""

    def __init__(self, root: Path, inherited: Mapping[str, str]) -> None:
        self.root = root
        self._inherited = dict(inherited)
        # What an enclosing ./run added is dropped, so its wheels never pass for a sourced ROS 2.
        self._paths = {
            name: [
                entry
                for entry in inherited.get(name, "").split(os.pathsep)
                if entry and FOLDER not in Path(entry).parts
            ]
            for name in SEARCH_PATHS
        }
        self.sourced = self.sourced_prefix("rclpy")
        self.lowest = LOWEST in inherited
        name = "sourced" if self.sourced else "wheels"
        self.folder = root / FOLDER / (f"{name}-lowest" if self.lowest else name)
        self.venv = self.folder / "venv"
        self.python = self.venv / "bin" / "python"
        self.stand_ins = self.folder / "stand_ins"
        self.package = self.folder / "package"

    def sourced_prefix(self, package: str) -> Path | None:
        """The prefix in which the caller's own ROS 2 has `package`, if it has."""
        prefixes = map(Path, self._paths["AMENT_PREFIX_PATH"])
        return next((prefix for prefix in prefixes if _provides(prefix, package)), None)

    def variables(self) -> dict[str, str]:
        """The caller's variables, with the checkout and whatever is set up so far in front."""
        built = [path for path in (self.package, self.stand_ins) if path.is_dir()]
        installs = [path / "install" for path in built]
        prefixes = installs if self.sourced else [*installs, self.venv]
        added = {
            "PATH": [*(path / "bin" for path in installs), self.venv / "bin"],
            "PYTHONPATH": [self.root, *_glob(installs, "lib/python*/site-packages")],
            "LD_LIBRARY_PATH": [
                *(path / "lib" for path in prefixes),
                *_glob([self.venv], "lib/python*/site-packages/ros_*.libs"),
            ],
            "AMENT_PREFIX_PATH": prefixes,
            "CMAKE_PREFIX_PATH": prefixes,
        }
        variables = self._inherited | {
            name: os.pathsep.join(dict.fromkeys([*map(str, added[name]), *self._paths[name]]))
            for name in SEARCH_PATHS
        }
        variables["VIRTUAL_ENV"] = str(self.venv)
        # Packages are compiled on first use, and torch would otherwise be so at every start.
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        # Or the wheels would restart every Python process, to set LD_LIBRARY_PATH themselves.
        variables["_ROS_WHEELS_BOOTSTRAP_COMPLETE"] = "1"
        # Sourcing ROS 2 exports SUBNET by itself, so there that value is nobody's choice.
        if not variables.get(DISCOVERY) or (self.sourced and variables[DISCOVERY] == "SUBNET"):
            variables[DISCOVERY] = "LOCALHOST"
        return variables


def _provides(prefix: Path, package: str) -> bool:
    return (prefix / "share/ament_index/resource_index/packages" / package).exists()


def _glob(folders: list[Path], pattern: str) -> list[Path]:
    return [path for folder in folders for path in sorted(folder.glob(pattern))]
