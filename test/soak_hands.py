"""The soak's two hands. Each can tell the truth about itself, and be given a new bottle."""

from contextlib import ExitStack

from cartesian_hand import msg, srv
from emulated import calibrate, emulating
from soak_goals import Truth

from cartesian_hand_ros.config import JOINTS, MEASURED_RAIL_MM


class SimulatedHand(ExitStack):
    node = "sim"

    def __init__(self, ros):
        super().__init__()
        self.ros, self.arguments = ros, {"speed": 0}
        self._lease, self._losses = 0, {}

    def renew(self):
        assert self.ros.call(srv.ResetSim, "sim/reset", scene="bottle").success

    def truth(self):
        world = self.ros.next(msg.WorldState, "world/state")
        if world.hand.ended_lease != self._lease:  # each claim starts the histories afresh
            self._lease, self._losses = world.hand.ended_lease, {}
        objects = {
            thing.name: {"box": thing.box}
            | {each.name: _quantity(each) for each in (*thing.joints, *thing.signals)}
            for thing in world.things
        }
        joints = [objects[world.robot][name] for name in JOINTS]
        rails = zip(JOINTS, joints, MEASURED_RAIL_MM, strict=True)
        derailed = [name for name, joint, rail_mm in rails if 1000 * joint["high"] > rail_mm]
        return Truth(
            [1000 * joint["now"] for joint in joints], _news(objects, self._losses), derailed
        )


class EmulatedHand(ExitStack):
    node = "driver"

    def __init__(self, ros):
        super().__init__()
        self._link = ros.home / "hand"
        self.ros, self.arguments = ros, {"backend": "serial", "port": self._link}
        calibrate(ros.home)
        self._plug_in()

    def renew(self):
        """To the driver, the hand is unplugged and comes back in another pose."""
        self.close()
        self.ros.until(lambda: self.ros.state().fault)
        self._plug_in()

    def _plug_in(self):
        self.inject = self.enter_context(emulating(self._link, "--scene", "bottle"))
        self._losses = {}

    def truth(self):
        status = self.inject("status")
        return Truth(
            status["position_mm"], _news(status["objects"], self._losses), status["derailed"]
        )


def _news(objects, earlier):
    """Count losses from the last look. `earlier` has the totals as of then, and is updated."""
    for name, quantities in objects.items():
        for key in quantities.keys() - {"box"}:
            total = quantities[key].get("losses", 0)
            quantities[key]["losses"] = total - earlier.get((name, key), 0)
            earlier[name, key] = total
    return objects


def _quantity(message):
    past = next((each for each in message.histories if each.since == "flow"), None)
    return {
        "now": message.now,
        "high": past.high if past else message.now,
        "losses": past.losses if past else 0,
    }
