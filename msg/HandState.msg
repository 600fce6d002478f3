# The hand at one control tick. Per-joint arrays have seven entries, in DOF order:
# base_jaw, base_left_finger, base_right_finger, z_stage, aux_jaw, aux_left_finger, aux_right_finger.

builtin_interfaces/Time stamp
uint64 tick  # never goes back while the node lives

float64[] position  # m from the closed stop; a jaw's is half its gap
float64[] velocity  # m/s
uint64 signals  # the ticks so far on which hand/signal was raised
float64[] wrist  # on an arm: x y z (m), then the quaternion x y z w, in the world frame
float64[] base  # on an arm: x y (m) and yaw (rad) of the arm's base

Orders orders  # the standing orders

bool zeroed  # positions count from a trusted datum
bool torque_on
bool stopped  # no lease is granted until hand/resume
string fault  # why the hand cannot be commanded; empty if it can

uint64 lease  # the lease in force; 0 if the hand is free
uint64 ended_lease  # the last lease to end
string ended_reason
