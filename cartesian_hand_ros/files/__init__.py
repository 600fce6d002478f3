"""The one way from users' YAML to pydantic models."""

from ._document import Document, FileError, from_json, load, loads, parse, read
from ._model import (
    MOST_PROBLEMS_SHOWN,
    VERSION,
    Count,
    NonNegative,
    Number,
    Positive,
    Problem,
    Strict,
    Version,
    at_most,
    refusal,
)

__all__ = [
    "MOST_PROBLEMS_SHOWN",
    "VERSION",
    "Count",
    "Document",
    "FileError",
    "NonNegative",
    "Number",
    "Positive",
    "Problem",
    "Strict",
    "Version",
    "at_most",
    "from_json",
    "load",
    "loads",
    "parse",
    "read",
    "refusal",
]
