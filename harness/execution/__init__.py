"""The ways to run code that this CPU cannot."""
