"""The `autoreg` script, and `python -m autoreg`: the command line as a process of its own."""

import gc

# Nearly all that a run builds stays in use, so looking for cycles often would be wasted.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def run() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from autoreg.cli import main

    try:
        main(prog_name="autoreg")
    finally:
        gc.freeze()  # leaves the heap to the system, instead of taking it apart


if __name__ == "__main__":
    run()
