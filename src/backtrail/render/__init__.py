"""Every figure, PDF and animation. `views` says how a result finds its own."""
