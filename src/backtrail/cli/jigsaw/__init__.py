"""Join a jigsaw piece by piece, or put a scrambled picture back together."""
