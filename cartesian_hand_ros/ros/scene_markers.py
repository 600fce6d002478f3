"""A simulation's objects, and the places where the hand touches them, as markers."""

from collections.abc import Iterator

import mujoco
import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from visualization_msgs.msg import Marker

from ..flow.station import Station
from ..model import END_EFFECTOR, LINKS, MOUNT
from ..model.mujoco_xml import TIMESTEP_S
from ..sim.assembly import assemble
from ..sim.simulation import Simulation
from ..world import WorldState
from .frames import chained, to_transform
from .markers import Canvas, marker, points
from .state_messages import numbers

CONTACT_M, CONTACT_COLOR = 0.004, (1, 0.8, 0, 1)
Geom = mujoco.mjtGeom
# Any other shape, such as a mesh, is drawn as its box.
ROUND = {
    int(Geom.mjGEOM_SPHERE): Marker.SPHERE,
    int(Geom.mjGEOM_ELLIPSOID): Marker.SPHERE,
    int(Geom.mjGEOM_CYLINDER): Marker.CYLINDER,
    int(Geom.mjGEOM_CAPSULE): Marker.CYLINDER,
}


def mount_frame(world: WorldState, prefix: str, nanoseconds: int) -> TransformStamped:
    """What ties the root of the hand's URDF to the simulated world."""
    from_end_effector = np.subtract(MOUNT, [*END_EFFECTOR, 0, 0, 0, 0])
    pose = chained(np.array(numbers(world.ee)), from_end_effector)
    return to_transform(nanoseconds, "world", f"{prefix}mount", pose)


class SceneMarkers:
    """They come from a model of their own, which is made only once someone looks."""

    def __init__(self, node: Node, frame: str) -> None:
        self._canvas, self._frame = Canvas(node), frame
        self._of: Simulation | None = None

    def draw(self, station: Station) -> None:
        simulation = station.simulated and station.simulated.world
        if self._canvas.due() and isinstance(simulation, Simulation):
            self._canvas.show(self._markers(simulation), self._frame)

    def _markers(self, simulation: Simulation) -> Iterator[Marker]:
        if self._of is not simulation:
            scene = simulation.scene.draw(simulation.seed)
            self._model = assemble(simulation.config, scene, TIMESTEP_S, visual=True)
            self._of, self._data = simulation, mujoco.MjData(self._model)
        model, data = self._model, self._data
        data.qpos = simulation.qpos()
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        owners = [model.body(body).name for body in model.geom_bodyid]
        of_objects = np.array(["/" in name for name in owners])
        for geom in np.flatnonzero(of_objects & (model.geom_group < 3)):
            centre, half = model.geom_aabb[geom].reshape(2, 3)
            turn, material = np.empty(4), model.geom_matid[geom]
            mujoco.mju_mat2Quat(turn, data.geom_xmat[geom])
            yield marker(
                f"objects/{owners[geom].partition('/')[0]}",
                ROUND.get(int(model.geom_type[geom]), Marker.CUBE),
                2 * half,
                model.geom_rgba[geom] if material < 0 else model.mat_rgba[material],
                [*(data.geom_xpos[geom] + data.geom_xmat[geom].reshape(3, 3) @ centre), *turn],
            )
        pairs = data.contact.geom
        of_hand = np.isin(owners, [link.name for link in LINKS])
        touches = data.contact.pos[of_hand[pairs].any(axis=1) & of_objects[pairs].any(axis=1)]
        if len(touches):
            size = [CONTACT_M] * 3
            yield marker(
                "contacts", Marker.SPHERE_LIST, size, CONTACT_COLOR, points=points(touches)
            )
