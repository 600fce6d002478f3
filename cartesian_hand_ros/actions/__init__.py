"""What a flow's actions can do. Each file, here or in the user's `actions/`, is one stereotype."""

from ..errors import HandError
from ..plugins import Plugins
from ._stereotype import Performer, Stage, Stereotype, bad_parameter

__all__ = ["Performer", "Stage", "Stereotype", "bad_parameter", "stereotype_class", "stereotypes"]

_plugins = Plugins(__name__, "action stereotype")


def stereotypes() -> list[str]:
    return _plugins.names()


def stereotype_class(name: str) -> type[Stereotype]:
    module = _plugins.module(name)
    classes = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Stereotype)
        if value.__module__ == module.__name__
    ]
    if len(classes) != 1:
        raise HandError(f"{module.__file__} must define one Stereotype subclass")
    return classes[0]
