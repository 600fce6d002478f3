# All that a goal may look at, as of hand.stamp.

HandState hand
Thing[] things
string robot  # the thing that is the hand
string arm  # empty if it rides on none
float64[] ee  # the end effector's pose, laid out as a thing's
