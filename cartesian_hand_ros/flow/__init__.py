"""Flows: actions in order, with goals and retries. A bare task runs as a flow of one action."""
