"""Tasks, flows, simulation and ROS 2 nodes for the Cartesian Hand."""
