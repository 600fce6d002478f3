"""Two simulated hands in one domain."""

import signal

from cartesian_hand import msg
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage

from cartesian_hand_ros.ros.units import to_nanoseconds


def test_two_hands_run_different_tasks_at_once_on_one_clock(ros):
    def start(side, *only):
        ros.start(*only, namespace=side, prefix=f"{side}_", speed=4)
        return ros.processes["sim"]

    leader = start("left")
    start("right", "task_executor", "goal_checker")
    clocks = ros.listen(Clock, "/clock")
    ros.until(lambda: clocks)
    start("right", "sim")
    ros.until(lambda: ros.state("right") and ros.node.count_publishers("/clock") == 1)
    states = {side: ros.listen(msg.HandState, f"{side}/hand/state") for side in ("left", "right")}

    left = ros.send("cap", "left", overrides=["cycles=0"])
    ros.until(lambda: left.feedback)
    right = ros.run("base_grasp", namespace="right")
    assert (right.reason, right.verified) == ("", True)
    assert not left.ending.done()
    left.cancel_goal_async()
    assert ros.wait(left.ending).result.reason == "cancelled"

    busy = {
        side: [to_nanoseconds(state.stamp) for state in seen if state.lease]
        for side, seen in states.items()
    }
    assert busy["left"][0] < busy["right"][0] < busy["right"][-1] <= busy["left"][-1]
    assert ros.next(JointState, "right/joint_states").name[0] == "right_base_jaw"
    frames = ros.listen(TFMessage, "/tf")
    ros.until(
        lambda: (
            {"left_cap", "right_cap"}
            <= {each.child_frame_id for message in frames for each in message.transforms}
        )
    )

    ros.call(SetBool, "right/sim/pause", data=True)
    ticks = len(clocks)
    ros.until(lambda: len(clocks) > ticks + 10)
    leader.send_signal(signal.SIGINT)
    leader.wait(30)
    ros.spin(0.2)
    ticks = len(clocks)
    ros.call(SetBool, "right/sim/pause", data=False)
    ros.until(lambda: len(clocks) > ticks + 10)
    times = [to_nanoseconds(each.clock) for each in clocks]
    assert times == sorted(set(times))
