"""The compiler: turns parameters into source text. It runs no C compiler and writes no file."""
