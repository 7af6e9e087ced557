"""The `autoreg` script, and `python -m autoreg`: the command line as a process of its own."""

import gc

# Nearly all that a run builds stays in use, so looking for cycles often would be wasted.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000
# CPython maps a block for its frames whenever the calls outgrow one, and unmaps it on return, which
# a recursive interpreter does all the time. One huge frame gets a block with room for all others.
_STACK_SLOTS = 1 << 20


def run() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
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
