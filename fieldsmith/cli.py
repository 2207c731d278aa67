"""The command line's entry point. It sets up Ctrl-C handling before any slow import."""

import atexit
import gc
import sys

INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> int:
    """Runs a command, and returns its exit status."""
    words = sys.argv[1:] if arguments is None else arguments
    atexit.register(gc.freeze)  # or Python walks through all of the IR as it shuts down
    try:
        from ._interrupts import interruptible

        with interruptible(until_exit=arguments is None):
            from ._commands import run

            if (status := run(words)) != INTERRUPTED:
                return status
    except KeyboardInterrupt:
        pass
    print("error: interrupted", file=sys.stderr)
    if "--json" in words:
        print('{"error": "interrupted"}')
    return INTERRUPTED
