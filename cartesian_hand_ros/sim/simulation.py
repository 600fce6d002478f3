"""N simulated hands, each in its own draw of a scene. It is both a Hand and a World."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from mujoco.batch import Batch
from torch import Tensor

from ..config import N_DOF, HandConfig
from ..errors import HandError
from ..hand import HandState, Reading
from ..model.mujoco_xml import TIMESTEP_S
from ..on_demand import OnDemand
from ..policy import Action
from ..scene import Scene
from ..world import Snapshot, Span, Thing, WorldState
from . import wrist
from .assembly import assemble
from .camera import Camera
from .draws import draw_envs
from .engines import Engine
from .locator import Locator
from .ratchets import Ratchets, ratchets_of
from .recorder import Recorder
from .servos import Servos
from .stepper import Array, BatchStepper, Mask
from .threads import Threads

MOST_ENVS = 65_536
SERVO_PERIOD_S = 0.02  # at a slower control rate, the servos still update this often
SHORTEST_STEP_S = 0.0001
DIVERGED = "the simulation diverged"
NO_FAULTS: Mapping[int, str] = {}


class Simulation:
    """With no seed every env is the nominal scene. With one, env i is the draw `seed + i`,
    and with a list of them, the draw `seed[i]`.

    `timestep_s` is the longest step of the physics. It is shortened to divide a control tick.
    """

    real_time = False

    def __init__(
        self,
        hand: HandConfig,
        scene: Scene,
        n_envs: int = 1,
        seed: int | Sequence[int] | None = None,
        *,
        timestep_s: float = TIMESTEP_S,
        engine: Engine | None = None,
    ) -> None:
        if not 1 <= n_envs <= MOST_ENVS:
            raise HandError(f"n_envs must be from 1 to {MOST_ENVS}, got {n_envs}")
        if not SHORTEST_STEP_S <= timestep_s <= TIMESTEP_S:
            limits = f"{SHORTEST_STEP_S} to {TIMESTEP_S}"
            raise HandError(f"timestep_s must be from {limits}, got {timestep_s}")
        self.config, self.scene, self.n_envs = hand, scene, n_envs
        listed = range(seed, seed + n_envs) if isinstance(seed, int) else seed
        self.seeds: Sequence[int | None] = [None] * n_envs if listed is None else listed
        if len(self.seeds) != n_envs:
            raise HandError(f"{n_envs} envs need as many seeds, got {len(self.seeds)}")
        self.seed = self.seeds[0]
        self._updates = _parts(1 / hand.control_hz, SERVO_PERIOD_S)
        period_s = 1 / hand.control_hz / self._updates
        self._substeps = _parts(period_s, timestep_s)
        self.timestep_s = period_s / self._substeps
        model = assemble(hand, scene, self.timestep_s)
        self._stepper = (engine or Engine()).open(model, n_envs)
        self.backend, self.device = self._stepper.backend, self._stepper.device
        fields, qpos, threads, arms = draw_envs(hand, scene, model, self.seeds)
        self._stepper.vary(fields)
        self._stepper.data("qpos")[...] = self._stepper.array(qpos)

        self._servos = Servos(self._stepper, hand, period_s)
        self._threads = Threads(self._stepper, scene, threads)
        self._ratchets = (
            Ratchets(self._stepper, scene, self._threads) if ratchets_of(scene) else None
        )
        self._wrist = wrist.Wrist(self._stepper, arms, period_s) if scene.arm else None
        self._locator = Locator(self._stepper, scene, self._wrist)
        self._stepper.sense()
        self._recorder = Recorder(self._stepper, scene, self._threads, period_s)
        self._positions = self._recorder.now[:, :N_DOF]
        self._diverged = self._stepper.array(np.zeros((n_envs, 1), bool))
        self._faults = NO_FAULTS
        self._active: Tensor | None = None
        self._cameras: dict[tuple[int, int, int], Camera] = {}
        seeds = np.array([-1 if seed is None else seed for seed in self.seeds])
        self._state: dict[str, Array] = {
            "seed": self._stepper.array(seeds[:, None]),
            "physics": self._stepper.state,
            "datum_mm": self._servos.datum_mm,
            "threaded": self._threads.on,
            "outside_mouth": self._threads.outside,
            "diverged": self._diverged,
            **self._recorder.state,
            **({"pawl": self._ratchets.pawl} if self._ratchets else {}),
            **(self._wrist.state if self._wrist else {}),
        }

    @property
    def batch(self) -> Batch:
        """The physics alone. Stepping it bypasses the servos, the threads and the history."""
        if not isinstance(self._stepper, BatchStepper):
            raise HandError("only the mujoco backend has a batch")
        return self._stepper.batch

    @property
    def substeps(self) -> int:
        """Steps of the physics in one control tick."""
        return self._updates * self._substeps

    def read(self) -> Reading:
        to_tensor = self._stepper.to_tensor
        position_mm = to_tensor(self._servos.encoders_mm(self._positions))
        if not (arm := self._wrist):
            return Reading(position_mm, faults=self._faults)
        return Reading(
            position_mm, True, self._faults, to_tensor(arm.pose + 0), to_tensor(arm.base + 0)
        )

    def apply(self, orders: Action, active: Tensor | None = None) -> None:
        """To change which envs are `active`, pass a new tensor and leave the last one as it is."""
        envs = self._mask(active)
        if active is not self._active:
            self._active = active
            self._stepper.attend(envs)
        for _ in range(self._updates):
            if self._faults is not NO_FAULTS:
                envs = ~self._diverged if envs is None else envs & ~self._diverged
            self._servos.drive(orders, self._positions, envs)
            if self._wrist:
                self._wrist.drive(orders, envs)
            if self._ratchets:
                self._ratchets.engage(envs)
            broken = self._stepper.step(self._substeps, envs)
            if broken is not None and self._stepper.may_have(broken):
                # Such an env must neither carry on nor meet a goal.
                self._diverged |= broken
                self._note_faults()
                envs = ~broken if envs is None else envs & ~broken
            self._threads.update(envs)
            self._recorder.record(envs)

    def set_torque(self, on: bool) -> None:
        self._servos.set_torque(on)

    def set_datum(self, stops_mm: Tensor) -> None:
        self._servos.datum_mm += self._stepper.from_tensor(stops_mm)

    def settle_datum(self, proved: bool) -> None:
        """A simulation saves no calibration, and has no carriage to lose."""

    def set_acceleration(self, mm_s2: Sequence[float]) -> None:
        """Of each joint, in place of the hand's own."""
        self._servos.set_acceleration(np.array(mm_s2))

    def close(self) -> None:
        while self._cameras:
            self._cameras.popitem()[1].close()

    def observe(self, hand: HandState) -> WorldState:
        unknown = list(self._faults)
        places = self._locator.poses_and_boxes(unknown)
        quantities = self._recorder.quantities(unknown)

        def thing(name: str) -> Thing:
            return Thing(*places[name], quantities(name, "joints"), quantities(name, "signals"))

        things = OnDemand(places, thing)
        arm = self.scene.arm.name if self.scene.arm else None
        return WorldState(hand, things, self.scene.robot, arm, self._locator.end_effector())

    def begin(self, span: Span, envs: Tensor | None = None) -> None:
        self._recorder.begin(span, self._mask(envs))

    def snapshot(self) -> Snapshot:
        return {name: self._stepper.to_tensor(now).clone() for name, now in self._state.items()}

    def restore(self, snapshot: Snapshot, envs: Tensor | None = None) -> None:
        saved = {
            name: self._stepper.from_tensor(values.to(self.device))
            for name, values in snapshot.items()
        }
        shapes = {name: values.shape for name, values in self._state.items()}
        if {name: values.shape for name, values in saved.items()} != shapes:
            raise HandError(f"the snapshot is not of {self.n_envs} of scene {self.scene.name!r}")
        if (saved["seed"] != self._state["seed"]).any():
            raise HandError("the snapshot was taken with another seed")
        mask = self._mask(envs)
        for name, target in self._state.items():
            self._stepper.put(target, saved[name], mask)
        self._note_faults()

    def render(self, env: int = 0, width: int = 640, height: int = 480) -> np.ndarray:
        """[height, width, 3] bytes of red, green and blue, from the scene's camera."""
        if not 0 <= env < self.n_envs:
            raise HandError(f"env must be from 0 to {self.n_envs - 1}, got {env}")
        if (key := (env, width, height)) not in self._cameras:
            self.close()
            self._cameras[key] = Camera(
                self.config, self.scene.draw(self.seeds[env]), width, height
            )
        return self._cameras[key].picture(self.qpos(env))

    def qpos(self, env: int = 0) -> np.ndarray:
        """MuJoCo's joint positions, which pose any model that is assembled from the env's draw."""
        return self._stepper.to_tensor(self._stepper.data("qpos"))[env].numpy(force=True)

    def _mask(self, envs: Tensor | None) -> Mask:
        if envs is None:
            return None
        if envs.shape != (self.n_envs,):
            raise HandError(f"a mask of envs has shape [{self.n_envs}], not {list(envs.shape)}")
        flags = self._stepper.from_tensor(envs)
        return flags[:, None] if self._stepper.may_have(~flags) else None

    def _note_faults(self) -> None:
        stepper = self._stepper
        flags = stepper.to_tensor(self._diverged)[:, 0].clone()
        self._faults = _Faults(flags) if stepper.may_have(self._diverged) else NO_FAULTS


class _Faults(Mapping[int, str]):
    """Reads its [N] flags only when it is asked, so that a tick need not wait for a GPU."""

    def __init__(self, diverged: Tensor) -> None:
        self._diverged = diverged

    @cached_property
    def _by_env(self) -> dict[int, str]:
        return dict.fromkeys(self._diverged.nonzero()[:, 0].tolist(), DIVERGED)

    def __getitem__(self, env: int) -> str:
        return self._by_env[env]

    def __iter__(self) -> Iterator[int]:
        return iter(self._by_env)

    def __len__(self) -> int:
        return len(self._by_env)


def _parts(seconds: float, longest: float) -> int:
    return math.ceil(seconds / longest - 1e-9)
