"""Scenes as data. docs/scenes.md describes their files."""

from .loading import load_scene, read_scene, scene_names
from .scene import Arm, Scene

__all__ = ["Arm", "Scene", "load_scene", "read_scene", "scene_names"]
