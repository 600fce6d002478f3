from pydantic import Field

from ..files import Positive
from ..world import WorldState
from ._goal import Goal, UnobservableError, Verdict


class Service(Goal):
    """Another node judges, such as a vision check. It is sent this goal, `extra_parameters` too."""

    service_name: str = Field(pattern=r"^(~?/)?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*$")
    """A ROS service of type CheckGoal."""
    timeout: Positive = 5.0
    """How long to wait for its answer, in seconds."""

    @property
    def remote_service(self) -> str:
        return self.service_name

    def check(self, world: WorldState) -> Verdict:
        raise UnobservableError(f"only a flow run over ROS can ask the service {self.service_name}")
