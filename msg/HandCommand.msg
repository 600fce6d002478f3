# New standing orders. One with a NaN or an array of the wrong length is refused whole.

uint64 lease  # from hand/claim

# The tick of the HandState that this answers, or 0 for the newest. A command for a tick that was
# already answered only keeps the lease alive.
uint64 tick

Orders orders
bool begins_action  # restart the histories that count from the start of an action
