"""Runs the command line as `python -m fieldsmith`."""

from .cli import main

if __name__ == "__main__":
    raise SystemExit(main())
