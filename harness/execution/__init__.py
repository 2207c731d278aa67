"""Emulators and an interpreter, for code that this CPU cannot run."""
