"""Becomes robot_state_publisher or RViz, once the hand's node has published its URDF.

Only that node knows which hand it has, and under which prefix.
"""

import json
import os
import signal
import sys
from xml.etree.ElementTree import fromstring

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String


def description(namespace: str) -> str:
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node(f"_awaits_description_{os.getpid()}", namespace=namespace)
    heard: list[String] = []
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(String, "robot_description", heard.append, latched)
    while not heard:
        rclpy.spin_once(node)
    node.destroy_node()
    rclpy.shutdown()
    return heard[0].data


def main(program: str, namespace: str, backend: str, rviz_config: str = "") -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    print(f"{program} starts once robot_description is published in {namespace}", file=sys.stderr)
    urdf, simulated = description(namespace), backend != "serial"
    parameters: dict[str, object] = {"use_sim_time": simulated}
    words = [program]
    if rviz_config:
        robot = fromstring(urdf)
        children = {child.get("link") for child in robot.findall("joint/child")}
        [root] = {link.attrib["name"] for link in robot.findall("link")} - children
        words += ["-d", rviz_config, "-f", "world" if simulated else root]
    else:
        parameters["robot_description"] = urdf
    in_memory = os.memfd_create("parameters", 0)  # with no flags, it outlives the exec
    os.write(in_memory, json.dumps({"/**": {"ros__parameters": parameters}}).encode())
    words += [
        "--ros-args",
        "-r",
        f"__ns:={namespace}",
        "--params-file",
        f"/proc/self/fd/{in_memory}",
    ]
    os.execv(program, words)


if __name__ == "__main__":
    main(*sys.argv[1:])
