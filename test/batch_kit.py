"""Small tasks and scenes of a user's, whose episodes take a second or two."""

PINCH = '''
"""Close on the block, and wait."""
from dataclasses import dataclass, field

from ..config import BASE_JAW
from ..primitives import Hold, Loop, Probe, Sequence


def knob(default, low, high):
    return field(default=default, metadata={"tune": (low, high)})


@dataclass
class Config:
    scene: str = "block"
    wait_s: float = knob(0.6, 0.1, 0.8)
    grip: float = knob(0.2, 0.1, 0.25)
    unused: float = knob(1.0, 0.0, 2.0)
    times: int = knob(1, 1, 3)


def build(hand, start_mm, cfg=None, **_):
    cfg = cfg or Config()
    rows = [
        Probe(label="touch", group=BASE_JAW),
        Hold(label="grip", group=BASE_JAW, goal=0, effort=cfg.grip),
        Loop(count=cfg.times, rows=[Hold(label="wait", seconds=cfg.wait_s)]),
    ]
    speeds = {"travel_torque": 50, "approach_torque": 80, "approach_speed": 4000}
    return Sequence(rows, hand=hand, start_mm=start_mm, **speeds)
'''

BLOCK = """
version: 1
floor: -0.04
hand: {start: {base_jaw: 0.024}}
objects:
  block:
    position: [0.104, 0, -0.04]
    shapes:
      - {type: cylinder, radius: {min: 0.016, max: 0.022}, height: 0.06, position: [0, 0, 0.03]}
goals:
  pinch:
    - {stereotype: contact_force_above, object_name: block, gripper: base, min_force: 100}
"""

# Only blocks of a radius above about 19 mm hold the jaw open this far.
WIDE_ONLY = """
scene: block
task:
  name: wide_only
  actions:
    - {stereotype: pinch, name: pinch, save_snapshot: true, extra_parameters: {wait_s: 0.2}}
benchmark:
  goals:
    - {stereotype: wide, name: "<b>wide</b>"}
"""

WIDE = '''
from ._goal import Goal, Verdict


class Wide(Goal):
    """The base jaw is over 19 mm open."""

    def check(self, world):
        opening = world.hand.reading.position_mm[:, 0]
        return Verdict(opening > 19, lambda env: f"the jaw is at {opening[env]:.3f} mm")
'''


def furnish(write):
    write("tasks/pinch.py", PINCH)
    write("scenes/block.yaml", BLOCK)
    write("flows/wide_only.yaml", WIDE_ONLY)
    write("goals/wide.py", WIDE)
