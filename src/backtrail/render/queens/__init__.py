"""The queens' figures: `boards`, and the `views` of searches."""
