"""The bench page: a face of `api/` for browsers. It parses, calls and renders."""
