"""The `autoreg` script, and `python -m autoreg`: the command line as a process of its own."""

import gc

# What outlives one collection is parsed code, which stays in use, so only the young are collected.
_OBJECTS_BETWEEN_COLLECTIONS = 700_000
_NEVER = 1 << 30
# CPython maps a block for its frames whenever the calls outgrow one, and unmaps it on return, which
# a recursive interpreter does all the time. One huge frame gets a block with room for all others.
_STACK_SLOTS = 1 << 20


def run() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, _NEVER)
    from autoreg.cli import main

    def command() -> None:
        main(prog_name="autoreg")

    command.__code__ = command.__code__.replace(co_stacksize=_STACK_SLOTS)
    try:
        command()
    finally:
        gc.freeze()  # leaves the heap to the system, instead of taking it apart


if __name__ == "__main__":
    run()
