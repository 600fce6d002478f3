# Parameters for bringup.launch.py and `cartesian-hand up`; launch arguments override them.
# Copy this file and pass it as params_file:=FILE. The key /** suits any node name and namespace.
/**:
  ros__parameters:
    # sim
    scene: bottle
    speed: 1.0  # 1 is real time; 0 is as fast as the executor answers

    # every node
    prefix: ""

    # sim and driver
    control_hz: 0.0  # 0 is the hand's own rate

    # task_executor
    discovery_timeout: 20.0  # seconds that a goal waits for the other nodes
    result_timeout: 10  # seconds for which a finished goal's result is kept
    default_effort: 0.3  # of the standard actions, as a share of the servo's full torque
    gripper_speed: 0.03  # m/s
    goal_tolerance: 0.001  # m
