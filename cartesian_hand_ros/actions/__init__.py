"""What a flow's actions can do. Each file, here or in the user's `actions/`, is one stereotype."""

from ..plugins import Plugins
from ._stereotype import Performer, Stage, Stereotype, bad_parameter

__all__ = ["Performer", "Stage", "Stereotype", "bad_parameter", "stereotype_class", "stereotypes"]

_plugins = Plugins(__name__, "action stereotype")


def stereotypes() -> list[str]:
    return _plugins.names()


def stereotype_class(name: str) -> type[Stereotype]:
    return _plugins.subclass(name, Stereotype)
