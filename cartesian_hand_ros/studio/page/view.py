"""The hand and the objects in 3D. A MuJoCo model gives their shapes; nothing is simulated."""

import math
from collections import defaultdict
from itertools import product
from typing import Any

import mujoco
import numpy as np
import viser
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from ...config import JOINTS
from ...model import LINKS
from ...model.mujoco_xml import COLLISION_GROUP, TIMESTEP_S
from ...scene import Scene
from ...sim.assembly import assemble
from ...sim.bodies import body_name, floats
from ...sim.draws import start_qpos
from ..messages import Setup, Sight
from .shell import Panel, Shell

Geom = mujoco.mjtGeom
SIDES = 32
STAND_BACK = 1.6  # the panels leave a narrower view than the scene's camera has


class View(Panel):
    def __init__(self, shell: Shell) -> None:
        self._shell, self._scene = shell, shell.server.scene
        # Plain lights, because a robot's computer often has no graphics card.
        self._scene.configure_environment_map(None)
        self._scene.configure_default_lights(enabled=False)
        self._scene.add_light_ambient("/ambient", intensity=1.1)
        self._scene.add_light_directional("/key", intensity=2.0, position=(0.6, -0.4, 1.0))
        self._scene.add_light_directional("/fill", intensity=0.7, position=(0.2, 1.0, 0.3))
        self._frames: dict[int, viser.FrameHandle] = {}
        self._drawn: Setup | None = None
        self._camera: object = None

    def set_up(self, setup: Setup) -> None:
        if setup == self._drawn:
            return
        self._drawn = setup
        scene = (self._shell.scene or Scene(version=1)).draw(None)
        self._model = model = assemble(setup.hand, scene, TIMESTEP_S, visual=True)
        self._data = mujoco.MjData(model)
        self._data.qpos = start_qpos(model, setup.hand, scene) if scene.objects else model.qpos0
        mujoco.mj_kinematics(model, self._data)
        self._centres = {name: self._centre(name) for name in scene.objects}
        self._draw(scene)
        if scene.camera != self._camera:
            self._camera = scene.camera
            self._aim(scene)

    def show(self, sight: Sight) -> None:
        model, qpos = self._model, self._data.qpos

        def place(joint: str, *values: float) -> None:
            if (index := mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_JOINT, joint)) >= 0:
                qpos[model.jnt_qposadr[index] :][: len(values)] = values

        for joint in (link.joint for link in LINKS if link.joint):
            place(joint.name, sight.position_mm[JOINTS.index(joint.follows or joint.name)] / 1000)
        place("wrist_x", *sight.ee or ())
        for name, (pose, joints) in sight.things.items():
            if name not in self._centres or not pose or not np.isfinite(pose).all():
                continue
            if (body := model.body(body_name(name))).dofnum[0]:
                origin = pose[:3] - _rotation(pose[3:]).apply(self._centres[name])
                qpos[model.jnt_qposadr[body.jntadr[0]] :][:7] = [*origin, *pose[3:]]
            for part, value in joints.items():
                place(body_name(name, part), value)
        mujoco.mj_kinematics(model, self._data)
        with self._shell.server.atomic():
            for index, frame in self._frames.items():
                frame.position = self._data.xpos[index].round(5)
                frame.wxyz = self._data.xquat[index].round(4)

    def _centre(self, name: str) -> np.ndarray:
        """An object's pose is that of the middle of the box round its solid shapes at the start."""
        model, data, body = self._model, self._data, self._model.body(body_name(name)).id
        solid = (model.geom_contype | model.geom_conaffinity) & 1
        points = np.concatenate(
            [
                _mesh(model, int(geom))[0] @ data.geom_xmat[geom].reshape(3, 3).T
                + data.geom_xpos[geom]
                for geom in np.flatnonzero(solid & (model.body_rootid[model.geom_bodyid] == body))
            ]
        )
        local = (points - data.xpos[body]) @ data.xmat[body].reshape(3, 3)
        return (local.min(0) + local.max(0)) / 2

    def _draw(self, scene: Scene) -> None:
        """One mesh for each body and colour, since a rack alone has dozens of teeth."""
        model = self._model
        groups: dict[tuple[int, tuple[float, ...]], list[int]] = defaultdict(list)
        for geom in range(model.ngeom):
            material = model.geom_matid[geom]
            rgba = model.mat_rgba[material] if material >= 0 else model.geom_rgba[geom]
            flat = model.geom_type[geom] in (Geom.mjGEOM_PLANE, Geom.mjGEOM_HFIELD)
            if model.geom_group[geom] < COLLISION_GROUP and not flat:
                groups[int(model.geom_bodyid[geom]), tuple(rgba.tolist())].append(geom)
        self._scene.remove_by_name("/world")
        self._scene.add_frame("/world", show_axes=False)
        if scene.floor is not None:
            grid = self._scene.add_grid("/world/floor", 3, 3, cell_size=0.05, section_size=0.25)
            grid.cell_color, grid.section_color = (238, 240, 242), (222, 226, 230)
            grid.position = 0, 0, float(scene.floor)
        bodies = {body for body, _ in groups}
        self._frames = {b: self._scene.add_frame(f"/world/{b}", show_axes=False) for b in bodies}
        for number, ((body, rgba), geoms) in enumerate(groups.items()):
            vertices, faces = np.empty((0, 3)), np.empty((0, 3), int)
            for geom in geoms:
                points, triangles = _mesh(model, geom)
                placed = _rotation(model.geom_quat[geom]).apply(points) + model.geom_pos[geom]
                faces = np.concatenate([faces, triangles + len(vertices)])
                vertices = np.concatenate([vertices, placed])
            self._scene.add_mesh_simple(
                f"/world/{body}/{number}",
                vertices,
                faces,
                color=np.array(rgba[:3]),
                opacity=rgba[3] if rgba[3] < 1 else None,
                flat_shading=True,
                side="double",
            )

    def _aim(self, scene: Scene) -> None:
        server, camera = self._shell.server, scene.camera
        turn, tilt = float(camera.azimuth) - 0.2, float(camera.elevation) - 0.1
        ahead = [math.cos(tilt) * math.cos(turn), math.cos(tilt) * math.sin(turn), math.sin(tilt)]
        target = np.array(floats(camera.look_at))
        eye = target - STAND_BACK * float(camera.distance) * np.array(ahead)
        cameras: list[Any] = [client.camera for client in server.get_clients().values()]
        for each in (server.initial_camera, *cameras):
            each.position, each.look_at, each.fov, each.near = eye, target, math.radians(45), 0.005


def _rotation(wxyz: np.ndarray | list[float]) -> Rotation:
    return Rotation.from_quat(wxyz, scalar_first=True)


def _mesh(model: mujoco.MjModel, geom: int) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and triangles, in the geom's frame."""
    kind, half = model.geom_type[geom], model.geom_aabb[geom, 3:]
    if kind == Geom.mjGEOM_MESH:
        mesh = model.mesh(model.geom_dataid[geom])
        vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        return vertices.astype(float), model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]
    turns = np.linspace(0, math.tau, SIDES, endpoint=False)
    if kind == Geom.mjGEOM_BOX:
        points = np.array(list(product((-1, 1), repeat=3))) * half
    elif kind == Geom.mjGEOM_CYLINDER:
        points = np.array([(np.cos(t), np.sin(t), z) for t in turns for z in (-1, 1)]) * half
    else:
        tilts = np.linspace(-math.pi / 2, math.pi / 2, SIDES // 2 + 1)
        ball = [
            (np.cos(t) * np.cos(u), np.sin(t) * np.cos(u), np.sin(u)) for t in turns for u in tilts
        ]
        points = np.array(ball) * (half[0] if kind == Geom.mjGEOM_CAPSULE else half)
        points[:, 2] += np.sign(points[:, 2]) * (half[2] - points[:, 2].max())
    return points, ConvexHull(points).simplices
