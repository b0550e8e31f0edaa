"""The routes of each puzzle: fields in, one library call, JSON out."""
