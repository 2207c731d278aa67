"""Arrays of field elements, over numpy.

`fieldsmith.load` imports this package, and the Python export holds a copy of it. So it runs on
Python 3.9, and imports nothing of fieldsmith's.
"""
