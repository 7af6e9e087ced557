"""What a run looks for, and how."""

from dataclasses import dataclass

from autoreg.model.faults import Code
from autoreg.model.registrations import Registration


@dataclass(frozen=True, slots=True)
class Settings:
    """Only faults of `codes` are sought, on `backends` or, if that is empty, on all."""

    codes: frozenset[Code] = frozenset(Code)
    backends: frozenset[str] = frozenset()
    shortcuts: bool = True

    def covers(self, registration: Registration) -> bool:
        """Backends are matched in any letter case."""
        return not self.backends or registration.backend.lower() in map(str.lower, self.backends)


DEFAULT_SETTINGS = Settings()
