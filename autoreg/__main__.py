"""The `autoreg` script, and `python -m autoreg`: the command line as a process of its own."""

import gc
import sys

# What outlives one collection is parsed code, which stays in use, so only the young are collected.
_OBJECTS_BETWEEN_COLLECTIONS = 700_000
_NEVER = 1 << 30
# CPython maps a block for its frames whenever the calls outgrow one, and unmaps it on return, which
# a recursive interpreter does all the time. One huge frame gets a block with room for all others.
_STACK_SLOTS = 1 << 20
_FAILED = 2
_INTERRUPTED = 130


def _command() -> None:
    from autoreg.cli import main

    main(prog_name="autoreg")


def run() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, _NEVER)
    _command.__code__ = _command.__code__.replace(co_stacksize=_STACK_SLOTS)
    try:
        _command()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except Exception:  # `main` has its own statuses, but a broken installation never gets there
        sys.excepthook(*sys.exc_info())
        sys.exit(_FAILED)
    finally:
        gc.freeze()  # leaves the heap to the system, instead of taking it apart


if __name__ == "__main__":
    run()
