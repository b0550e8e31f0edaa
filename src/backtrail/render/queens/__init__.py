"""The queens' figures: `boards`, `searches` and `comparisons`. `views` says which is whose."""
