"""The bench page. It parses forms, calls `api/` and renders the answers, and holds no rule."""
