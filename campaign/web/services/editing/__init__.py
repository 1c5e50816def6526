"""The campaign file as forms, and the way from edited forms back to the file."""
