from .attacks import attacking_pairs as attacking_pairs
