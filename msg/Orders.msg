# What each joint aims for, in DOF order.

float64[] goal  # m
float64[] max_speed  # m/s
float64[] effort_limit  # a cap on the servo's torque, from 0 to 1

# Targets for an arm, laid out as in HandState. Empty leaves the last one in force.
float64[] wrist
float64[] base
