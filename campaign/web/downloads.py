"""Files on their way to the browser. None is ever given to it as a page."""

import io

from flask import send_file
from werkzeug import Response

PHOTOS = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}


def is_named_as_photo(name: str) -> bool:
    """Whether a file's ending is that of a picture, so that a page may try to show it."""
    return name.lower().endswith((".png", ".jpg", ".jpeg", ".gif"))


def download(name: str, content: bytes, photo_type: str = "") -> Response:
    """Send bytes as a file to save, or with a `photo_type` such as image/png to be shown."""
    response = send_file(
        io.BytesIO(content),
        photo_type or "application/octet-stream",
        as_attachment=not photo_type,
        download_name=name,
    )
    response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response


def photo_or_download(name: str, content: bytes) -> Response:
    """Show a PNG, JPEG or GIF, known by its first bytes. Send all else as a download."""
    kinds = (kind for start, kind in PHOTOS.items() if content.startswith(start))
    return download(name, content, next(kinds, ""))
