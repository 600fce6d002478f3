uint32 attempt  # counts from 1; 0 outside a retry
uint32 max_retries
string triggered_by  # the action that failed
string triggered_by_reason
string retry_from  # the action that the flow went back to
bool rollback_state  # whether the simulation was put back as it was before that action
