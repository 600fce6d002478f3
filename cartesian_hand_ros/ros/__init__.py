"""The ROS 2 nodes, and a client for them. Nothing else in the package imports ROS."""
