"""What the goals about two objects share."""

from typing import Self

from pydantic import model_validator

from ._goal import Goal


class PairGoal(Goal):
    object_A_name: str  # noqa: N815
    """The object that was placed."""
    object_B_name: str  # noqa: N815
    """What it was placed on or in."""

    @model_validator(mode="after")
    def _two_objects(self) -> Self:
        if self.object_A_name == self.object_B_name:
            raise ValueError(f"object_A_name and object_B_name are both {self.object_A_name!r}")
        return self
