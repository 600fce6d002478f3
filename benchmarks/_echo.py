"""The baseline for ROS latency: a bare node that answers each state with a command."""

import rclpy
from cartesian_hand.msg import HandCommand, HandState
from rclpy.signals import SignalHandlerOptions

rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
node = rclpy.create_node("echo")
commands = node.create_publisher(HandCommand, "echo/command", 10)
node.create_subscription(
    HandState, "echo/state", lambda state: commands.publish(HandCommand(tick=state.tick)), 1
)
rclpy.spin(node)
