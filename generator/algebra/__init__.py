"""Mathematics done at generation time."""
