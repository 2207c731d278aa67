"""Every other binary curve: ladders, windows, halving and multibase chains."""
