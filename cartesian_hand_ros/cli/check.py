"""`cartesian-hand check`."""

from pathlib import Path
from typing import Any

from ._options import parse


def main(args: list[str]) -> int:
    return parse(check, "check", args)


def check(file: Path, /, scene: str | None = None, hand: str | None = None) -> int:
    """Validate a flow, a task or a scene as a run would, without moving anything.

    Args:
        file: The file. Every error in it is reported.
        scene: Check a flow or a task against this scene, in place of its own.
        hand: Check it against this hand's travel and floors.
    """
    from pydantic import BaseModel

    from .. import files
    from ..backends import open_job, open_station
    from ..flow.plan import plan
    from ..flow.schema import FlowFile
    from ..flow.station import Station
    from ..scene import Scene, read_scene

    class Keys(BaseModel, extra="allow"):
        task: Any = None

    def is_scene() -> bool:
        try:
            keys = files.read(Keys, file).model_fields_set
        except files.FileError:
            return file.parent.name == "scenes"
        return "task" not in keys and bool(
            keys & Scene.model_fields.keys() - FlowFile.model_fields.keys()
        )

    if file.suffix != ".py" and is_scene():
        station: Station = open_station(scene=read_scene(file), hand=hand)
        kind = "a scene"
    else:
        with open_job(file) as job:
            station = open_station(scene=scene or job.scene, hand=hand)
            plan(job, station.rig(), services=True)
        assert station.scene
        what = "a flow" if job.document else "a task"
        kind = f"{what} that can run in the scene {station.scene.name}"
    print(f"{file}: {kind}")
    return 0
