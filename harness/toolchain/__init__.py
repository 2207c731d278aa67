"""From sources to objects, libraries and test programs."""
