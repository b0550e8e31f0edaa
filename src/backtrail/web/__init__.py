"""The local web page, and the JSON API behind it. It holds no puzzle logic."""
