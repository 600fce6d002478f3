"""The one way from users' YAML to pydantic models."""

from ._document import Document, FileError, load, loads, parse, read
from ._model import Count, NonNegative, Number, Positive, Problem, Strict, refusal

__all__ = [
    "Count",
    "Document",
    "FileError",
    "NonNegative",
    "Number",
    "Positive",
    "Problem",
    "Strict",
    "load",
    "loads",
    "parse",
    "read",
    "refusal",
]
