"""The work of `explore` and `find`: runs the searches, times the best results, and reports."""
