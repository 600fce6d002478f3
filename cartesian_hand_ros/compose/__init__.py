"""Writes task files into the user's folder. They run without whatever wrote them."""

from ._saving import task_path
from .variants import save_variant, variant_path

__all__ = ["save_variant", "task_path", "variant_path"]
