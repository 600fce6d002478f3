"""One draw of a scene, with the hand in it, as a MuJoCo model."""

from xml.etree.ElementTree import Element, tostring

import mujoco

from ..config import JOINTS, HandConfig
from ..errors import HandError
from ..model import END_EFFECTOR, LINKS, PADS
from ..model.mujoco_xml import RIGID, add, add_hand, document, section
from ..scene import Arm, Scene
from ..scene.loading import read_mjcf
from . import wrist
from .bodies import SEATED, add_objects, body_name, floats
from .threads import add_sensors

CONTACTS_PER_PAD = 8  # the most that MuJoCo makes between two convex shapes
ROTOR_KG = 1e5  # so that no load slows a rotor within a tick


def assemble(
    hand: HandConfig, scene: Scene, timestep_s: float, *, visual: bool = False
) -> mujoco.MjModel:
    """Without `visual`, it has nothing that only serves to be seen."""
    root = document(scene.name, timestep_s)
    # Lighter bodies than this jump out from between the pads at a step of 10 ms.
    section(root, "compiler").attrib |= {"boundmass": "0.02", "boundinertia": "2e-5"}
    # The mid-phase's trees differ in shape between draws, which the envs of a batch cannot.
    add(section(root, "option"), "flag", midphase="disable")
    add(root, "statistic", extent=1)
    world = section(root, "worldbody")
    base = add_hand(
        root,
        _add_wrist(world, scene.arm, visual) if scene.arm else world,
        hand,
        visual=visual,
        pad_friction=float(scene.hand.pad_friction),
        floor_scales=floats(scene.hand.floors),
    )
    if scene.arm:
        base.set("pos", " ".join(str(-value) for value in END_EFFECTOR))
    _add_rotors(root, world, timestep_s)
    add_objects(root, scene, visual)
    _add_sensors(root, scene)
    if visual:
        _add_backdrop(root, world)
    if scene.floor is not None:
        add(
            world,
            "geom",
            type="plane",
            pos=(0, 0, float(scene.floor)),
            size=(0, 0, 1),
            friction=0.01,  # the greater of two frictions counts, so the objects' own decide
            conaffinity=int(scene.arm is not None),
            material="floor" if visual else None,
        )
    return _compile(root, scene)


def _compile(root: Element, scene: Scene) -> mujoco.MjModel:
    try:
        spec = mujoco.MjSpec.from_string(tostring(root, encoding="unicode"))
        for name, item in scene.objects.items():
            if item.mjcf:
                frame = spec.body(body_name(name)).add_frame()
                child = read_mjcf(item.mjcf.file)
                child.option = spec.option
                for geom in child.geoms if item.thread else ():
                    geom.contype |= SEATED * (geom.contype & 1)
                spec.attach(child, prefix=body_name(name), frame=frame)
        return spec.compile()
    except ValueError as error:
        reason = " ".join(str(error).split())
        raise HandError(f"scene {scene.name!r} cannot be simulated: {reason}") from None


def _add_wrist(world: Element, arm: Arm, visual: bool) -> Element:
    """Three slides and a ball, whose positions together are the end effector's pose."""
    lift = 1 + sum(link.mass for link in LINKS) / wrist.MASS_KG
    body = add(world, "body", name="wrist", gravcomp=lift)
    add(body, "inertial", mass=wrist.MASS_KG, pos=(0, 0, 0), diaginertia=(0.02, 0.02, 0.02))
    for name, axis in zip("xyz", ((1, 0, 0), (0, 1, 0), (0, 0, 1)), strict=True):
        add(body, "joint", name=f"wrist_{name}", type="slide", axis=axis, damping=wrist.DAMPING)
    add(body, "joint", type="ball", damping=wrist.TURN_DAMPING)
    if visual:
        flange = {"fromto": (-0.21, 0, 0.02, -0.166, 0, 0.02), "size": 0.03, "material": "slide"}
        add(body, "geom", type="cylinder", contype=0, conaffinity=0, **flange)
    return body


def _add_rotors(root: Element, world: Element, timestep_s: float) -> None:
    """Each joint follows a hidden rotor through a clutch, which slips at the servo's force cap.

    The solver treats that exactly, where a clamped position actuator chatters at a long step.
    """
    for name in JOINTS:
        rotor = f"{name}_rotor"
        body = add(world, "body")
        add(body, "inertial", mass=ROTOR_KG, pos=(0, 0, 0), diaginertia=(1, 1, 1))
        add(body, "joint", name=rotor, type="slide", axis=(1, 0, 0))
        clutch = add(
            section(root, "tendon"),
            "fixed",
            name=name,
            frictionloss=1,
            solimpfriction=RIGID,
            solreffriction=(timestep_s / 5, 1),
        )
        add(clutch, "joint", joint=name, coef=1)
        add(clutch, "joint", joint=rotor, coef=-1)


def _add_sensors(root: Element, scene: Scene) -> None:
    """The pads' contacts come first, ordered by object, gripper and side."""
    sensors = section(root, "sensor")
    for name in scene.objects:
        for pad in (*PADS["base"], *PADS["aux"]):
            add(
                sensors,
                "contact",
                body1=pad,
                subtree2=body_name(name),
                data="force",
                num=CONTACTS_PER_PAD,
            )
    add_sensors(sensors, scene)


def _add_backdrop(root: Element, world: Element) -> None:
    asset, visual = section(root, "asset"), section(root, "visual")
    sky = {"rgb1": (0.97, 0.98, 1), "rgb2": (0.75, 0.8, 0.87), "width": 64, "height": 64}
    add(asset, "texture", type="skybox", builtin="gradient", **sky)
    tiles = {"rgb1": (0.86, 0.88, 0.91), "rgb2": (0.82, 0.84, 0.88), "width": 64, "height": 64}
    add(asset, "texture", name="floor", type="2d", builtin="checker", **tiles)
    add(asset, "material", name="floor", texture="floor", texrepeat=(20, 20), texuniform="true")
    add(visual, "headlight", ambient=(0.4, 0.4, 0.4), diffuse=(0.4, 0.4, 0.4))
    add(visual, "quality", shadowsize=4096)
    add(visual, "map", shadowclip=1.2)
    add(
        world,
        "light",
        type="directional",
        pos=(0.5, -0.3, 1),
        dir=(-0.3, 0.3, -1),
        diffuse=(0.35,) * 3,
    )
