"""Two simulated hands in one domain."""

from cartesian_hand import msg
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage

from cartesian_hand_ros.ros.sim_clock import SimClock
from cartesian_hand_ros.ros.units import to_nanoseconds, to_stamp


def test_two_hands_run_different_tasks_at_once_on_one_clock(ros):
    def start(side, *only):
        ros.start(*only, namespace=side, prefix=f"{side}_", speed=4)
        return ros.processes["sim"]

    leader = start("left")
    start("right", "task_executor", "goal_checker")
    clocks = ros.listen(Clock, "/clock")
    ros.until(lambda: clocks)
    start("right", "sim")
    ros.until(lambda: ros.node.count_subscribers("/clock") == 2)  # this one, and the follower
    joined = to_nanoseconds(clocks[-1].clock)
    ros.until(lambda: to_nanoseconds(ros.state("right").stamp) > joined)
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
    leader.kill()
    leader.wait(30)
    ros.spin(0.2)
    ticks = len(clocks)
    ros.call(SetBool, "right/sim/pause", data=False)
    ros.until(lambda: len(clocks) > ticks + 10)
    times = [to_nanoseconds(each.clock) for each in clocks]
    assert times == sorted(set(times))


def test_only_one_simulation_of_a_host_leads_even_if_they_never_discover_each_other(ros):
    def publishers():
        return [each.topic_name for each in ros.node.publishers].count("/clock")

    ros.node.count_publishers = lambda _: 0
    first, second = (SimClock(ros.node, 50, lambda: None) for _ in range(2))
    for clock in (first, second) * 3:
        clock.upkeep()
    assert publishers() == 1
    first.close()
    for _ in range(2):
        second.upkeep()
    assert publishers() == 2
    second.close()


def test_a_simulation_yields_to_a_clock_that_is_ahead_and_carries_on_from_it(ros):
    foreign = ros.node.create_publisher(Clock, "/clock", 10)
    timer = ros.node.create_timer(0.02, lambda: foreign.publish(Clock(clock=to_stamp(10**12))))
    ros.start("sim")
    ros.until(lambda: ros.state().stamp.sec >= 1000 and ros.node.count_publishers("/clock") == 1)
    ros.node.destroy_timer(timer)
    ros.node.destroy_publisher(foreign)
    assert ros.next(Clock, "/clock").clock.sec >= 1000
