"""What a check has to say."""

from dataclasses import dataclass
from enum import StrEnum


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    PROBLEM = "problem"


@dataclass(frozen=True, slots=True)
class Finding:
    health: Health
    subject: str
    message: str
    """Unless all is well, it ends with what to do."""
