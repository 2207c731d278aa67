"""Child processes, safe file writes, the cache, and facts about this machine."""
