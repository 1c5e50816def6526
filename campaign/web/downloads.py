"""Files on their way to the browser. None is ever given to it as a page."""

import io

from flask import send_file
from werkzeug import Response

PHOTOS = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}


def is_named_as_photo(name: str) -> bool:
    return name.lower().endswith((".png", ".jpg", ".jpeg", ".gif"))


def download(name: str, content: bytes, photo_type: str = "") -> Response:
    response = send_file(
        io.BytesIO(content),
        photo_type or "application/octet-stream",
        as_attachment=not photo_type,
        download_name=name,
    )
    response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response


def photo_or_download(name: str, content: bytes) -> Response:
    """A photo is known by its first bytes, whatever its name says."""
    kinds = (kind for start, kind in PHOTOS.items() if content.startswith(start))
    return download(name, content, next(kinds, ""))
