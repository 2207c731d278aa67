"""Turns Ctrl-C and `kill` into one KeyboardInterrupt, whatever the program was doing."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_GRACE = 2  # seconds to clean up in, before another signal counts


@contextmanager
def interruptible(*, until_exit: bool) -> Iterator[None]:
    """Handles SIGINT and SIGTERM. With `until_exit`, later ones are ignored as Python exits."""
    raised: list[float] = []
    usual_hook = sys.unraisablehook

    def interrupt(*_: object) -> None:
        if not raised or time.monotonic() > raised[-1] + _GRACE:
            raised.append(time.monotonic())
            threading.excepthook = lambda _: None  # a pool's threads fail as its workers end
            raise KeyboardInterrupt

    def swallowed(event: "sys.UnraisableHookArgs") -> None:
        """Python cannot raise from a finaliser, so the signal is sent again."""
        if event.exc_type is KeyboardInterrupt:
            raised.clear()
            threading.Timer(0.05, signal.raise_signal, [signal.SIGTERM]).start()
        elif not raised:
            usual_hook(event)

    with ExitStack() as restore:
        if not until_exit:
            restore.callback(setattr, sys, "unraisablehook", usual_hook)
            restore.callback(setattr, threading, "excepthook", threading.excepthook)
        sys.unraisablehook = swallowed
        with suppress(ValueError):  # only the main thread may, and only it is interrupted
            for number in (signal.SIGINT, signal.SIGTERM):
                if (usual := signal.getsignal(number)) != signal.SIG_IGN:
                    restore.callback(signal.signal, number, signal.SIG_IGN if until_exit else usual)
                    signal.signal(number, interrupt)
        try:
            yield
        except Exception:
            if raised:  # an import or a lock that was cut short raises something else
                raise KeyboardInterrupt from None
            raise
