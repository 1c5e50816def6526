"""The core's side of plugins: what they declare and return, and how they are found."""
