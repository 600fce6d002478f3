string name
bool success
string reason
RetryContext retry
