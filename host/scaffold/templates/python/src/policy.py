from dataclasses import dataclass
from typing import Annotated

from wasmit import DEBUG_CONTAINERS, NEW_PODS, Deny, Policy, containers, export


@export
@dataclass
class NonRoot(Policy):
    """Gives every container a user ID, and refuses root"""

    NAME = "policy-name"
    RULES = (NEW_PODS, DEBUG_CONTAINERS)

    user: Annotated[int, "The user ID for containers that name none.", {"minimum": 1}]

    def mutate(self) -> None:
        for container in containers():
            container.at("securityContext", "runAsUser").set_if_unset(self.user)

    def validate(self) -> Deny | None:
        for container in containers():
            if container.get("securityContext", {}).get("runAsUser") == 0:
                field = container.at("securityContext", "runAsUser")
                return Deny(f"container {container['name']} must not run as root", field)
        return None
