"""The browser page: watch, jog, tune and compose. docs/studio.md describes it.

The caller's process holds the hand. The page has a process of its own, so that nothing it does
can take the interpreter from the control loop.
"""

from .session import live

__all__ = ["live"]
