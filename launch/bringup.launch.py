"""The hand's node, the executor and the goal checker."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from cartesian_hand_ros.ros.bringup import ARGUMENTS, PACKAGE, nodes
from launch import LaunchDescription


def start_nodes(context):
    return [
        Node(
            package=PACKAGE,
            executable=node.executable,
            name=node.executable,
            namespace=node.namespace,
            parameters=[node.params_file, node.parameters],
            output="screen",
            on_exit=Shutdown() if node.executable in ("sim", "driver") else None,
        )
        for node in nodes({name: context.launch_configurations[name] for name in ARGUMENTS})
    ]


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start_nodes)])
