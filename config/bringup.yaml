# Parameters for bringup.launch.py and `cartesian-hand up`; launch arguments override them.
# Copy this file and pass it as params_file:=FILE. The key /** suits any node name and namespace.
/**:
  ros__parameters:
    # sim
    scene: bottle
    speed: 1.0  # 1 is real time; 0 is as fast as the executor answers

    # sim and driver
    prefix: ""
    control_hz: 0.0  # 0 is the hand's own rate

    # task_executor
    discovery_timeout: 20.0  # seconds that a goal waits for the other nodes
    result_timeout: 10  # seconds for which a finished goal's result is kept
