"""The hand's node, the executor and the goal checker, and whatever shows them."""

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from cartesian_hand_ros.ros.bringup import ARGUMENTS, PACKAGE, companions, nodes
from launch import LaunchDescription


def start_nodes(context):
    arguments = {name: context.launch_configurations[name] for name in ARGUMENTS}
    ours = [
        Node(
            package=PACKAGE,
            executable=node.executable,
            name=node.executable,
            namespace=node.namespace,
            parameters=[node.params_file, node.parameters],
            output="screen",
            on_exit=Shutdown() if node.executable in ("sim", "driver") else None,
        )
        for node in nodes(arguments)
    ]
    others = companions(arguments).items()
    return ours + [ExecuteProcess(cmd=words, name=name, output="screen") for name, words in others]


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start_nodes)])
