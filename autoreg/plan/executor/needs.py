"""The outputs whose dtype the executor has to be given."""

from dataclasses import dataclass

from autoreg.infer.declared.verdicts import Output
from autoreg.model.answers import Table
from autoreg.model.verdicts import Supply


@dataclass(frozen=True, slots=True)
class Need:
    """An output of one registration that is or will be `UNDEFINED`, and its present verdict."""

    output: Output
    name: str
    table: Table
    supply: Supply

    @property
    def key(self) -> tuple[str, int]:
        return self.output.registration.kernel, self.output.index
