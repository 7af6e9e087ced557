"""Why an output is `unknown`, in kinds that each have one remedy."""

from enum import StrEnum


class Cause(StrEnum):
    NO_PADDLE = "no-paddle"
    HEADERS_ONLY = "headers-only"
    NOT_IN_PADDLE = "not-in-paddle"
    LEFT_OUT = "left-out"
    NO_SOURCE = "no-source"
    DAMAGED = "damaged"
    BUILDS_DIFFER = "builds-differ"
    LIMIT = "limit"
    FAILURE = "failure"
    NOT_FOLLOWED = "not-followed"

    @property
    def phrase(self) -> str:
        """Ends the line "412 outputs: ..."."""
        return _PHRASES[self]


_PHRASES = {
    Cause.NO_PADDLE: "the body is in Paddle, which wasn't found",
    Cause.HEADERS_ONLY: "the answer is in Paddle's source, and a wheel has only its headers",
    Cause.NOT_IN_PADDLE: "neither the backend nor this version of Paddle has the code",
    Cause.LEFT_OUT: "the body is in a file that the backend doesn't compile",
    Cause.NO_SOURCE: "the kernel uses code whose source isn't in the tree",
    Cause.DAMAGED: "a file or a registration can't be read",
    Cause.BUILDS_DIFFER: "the answer depends on an `#if`",
    Cause.LIMIT: "the kernel is beyond a limit of the analysis",
    Cause.FAILURE: "the analysis failed",
    Cause.NOT_FOLLOWED: "the kernel does something that the analysis doesn't follow",
}
