# One step in the life of a run.

# flow_started, action_started, action_succeeded, action_failed, retry, flow_succeeded,
# flow_failed, or saved, whose reason is the path of the file that was written
string kind
string flow
string action
string reason
RetryContext retry
