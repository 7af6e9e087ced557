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
        """A plugin's folder names a backend too. Letter case doesn't matter."""
        names = registration.backend.lower(), registration.owner.lower()
        return not self.backends or any(each.lower() in names for each in self.backends)


DEFAULT_SETTINGS = Settings()
