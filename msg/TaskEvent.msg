# One step in the life of a run.

# flow_started, action_started, action_succeeded, action_failed, retry, flow_succeeded or flow_failed
string kind
string flow
string action
string reason
RetryContext retry
