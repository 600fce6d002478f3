string name
bool satisfied
string message
