# An object or a robot, in the world frame. What cannot be observed is empty.

string name
float64[] pose  # x y z (m), then the quaternion x y z w
float64[] box  # the low, then the high corner of its world-aligned bounding box
Quantity[] joints  # rad or m
Quantity[] signals  # contact forces and the state of threads
