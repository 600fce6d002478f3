"""Finding and reading scene files."""

from pathlib import Path
from typing import Any

from .. import files
from ..errors import HandError
from ..home import FILE_SUFFIXES, file_named, files_by_name, is_yaml
from ..plugins import one_look
from .objects import Mjcf, Object
from .scene import Scene

SHIPPED = Path(__file__).parent


def scene_names() -> list[str]:
    return sorted(files_by_name(SHIPPED, "scenes", *FILE_SUFFIXES))


def load_scene(name: str) -> Scene:
    """A shipped scene or one of the user's. Never a path, because a name may come off a network."""
    return read_scene(file_named("scene", name, SHIPPED, "scenes"))


def find_scene(scene: Scene | Path | str) -> Scene:
    """By name, or from a file."""
    if isinstance(scene, Scene):
        return scene
    return read_scene(Path(scene)) if is_yaml(scene) else load_scene(str(scene))


@one_look()
def read_scene(path: Path) -> Scene:
    scene = files.read(Scene, path)
    objects = {name: _located(item, path) for name, item in scene.objects.items()}
    return scene.model_copy(update={"name": path.stem, "objects": objects})


def _located(item: Object, scene_file: Path) -> Object:
    """Note an MJCF file's joints, so that a host without the file still has the outline."""
    if not item.mjcf:
        return item
    file = (scene_file.parent / item.mjcf.file.expanduser()).absolute()
    joints = [joint.name for joint in read_mjcf(file).joints if joint.name and _is_scalar(joint)]
    return item.model_copy(update={"mjcf": Mjcf(file=file, joints=joints)})


def _is_scalar(joint: Any) -> bool:
    return joint.type.name in ("mjJNT_HINGE", "mjJNT_SLIDE")


def read_mjcf(file: Path) -> Any:
    """The `MjSpec` of a passive object, which the scene is free to place, fix or thread."""
    import mujoco

    if not file.is_file():
        raise HandError(f"{file}: there is no such MJCF file")
    try:
        spec = mujoco.MjSpec.from_file(str(file))
    except ValueError as error:
        raise HandError(f"{file}: {' '.join(str(error).split())}") from None
    free = [joint for joint in spec.joints if joint.type == mujoco.mjtJoint.mjJNT_FREE]
    floors = [geom for geom in spec.geoms if geom.type == mujoco.mjtGeom.mjGEOM_PLANE]
    for element in (*spec.keys, *spec.sensors, *spec.actuators, *spec.lights, *free, *floors):
        spec.delete(element)
    if not any((geom.contype | geom.conaffinity) & 1 for geom in spec.geoms):
        raise HandError(f"{file}: has no geom that can be touched")
    return spec
