"""The boxes of a scene's objects, in poses that were observed elsewhere."""

from collections.abc import Mapping

from torch import Tensor

from ..config import SIM_HAND
from ..model.mujoco_xml import TIMESTEP_S
from ..scene import Scene
from ..world import Thing
from .assembly import assemble
from .bodies import body_name
from .draws import start_qpos
from .locator import Locator
from .stepper import BatchStepper


class Sizes:
    """Poses the simulation's own model, so that a real object is measured as a simulated one is."""

    def __init__(self, scene: Scene) -> None:
        loose = {
            name: item.model_copy(update={"fixed": False, "thread": None})
            for name, item in scene.objects.items()
        }
        scene = Scene(version=scene.version, name=scene.name, robot=scene.robot).model_copy(
            update={"objects": loose}
        )
        self._model = model = assemble(SIM_HAND, scene, TIMESTEP_S)
        stepper = BatchStepper(model, 1)
        self._qpos = stepper.data("qpos")[0]
        self._qpos[:] = start_qpos(model, SIM_HAND, scene)
        self._locator = Locator(stepper, scene, None)
        self.joints = {name: item.joints for name, item in loose.items()}  # those that shape it

    def boxes(self, things: Mapping[str, Thing]) -> dict[str, Tensor]:
        """[1, 2, 3] world-aligned corners, for objects whose pose and `joints` are known."""
        model, poses = self._model, {}
        for name, thing in things.items():
            assert thing.pose is not None
            poses[name] = thing.pose
            for joint in self.joints[name]:
                self._qpos[model.joint(body_name(name, joint)).qposadr[0]] = float(
                    thing.joints[joint].now
                )
            free = model.jnt_qposadr[model.body(body_name(name)).jntadr[0]]
            self._qpos[free:][3:7] = thing.pose[0, 3:].numpy()
        placed = self._locator.poses_and_boxes()
        return {
            name: placed[name][1] + (pose - placed[name][0])[:, None, :3]
            for name, pose in poses.items()
        }
