"""The models and their validation. Arrays in, typed values out."""
