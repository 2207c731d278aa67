"""Parameters in, text out. Nothing here runs a compiler or writes a file."""
