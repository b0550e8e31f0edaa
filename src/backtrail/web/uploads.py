"""Uploaded files. Starlette's own form reader would spill a large one onto the disk."""

from email.message import Message
from email.parser import HeaderParser
from email.utils import collapse_rfc2231_value
from typing import NamedTuple

from backtrail.core.errors import InputError

PICTURE = "picture"  # The part that a file counts as when it is the whole body.
MAX_FILES = 5000
MAX_HEADER_BYTES = 4096

_MALFORMED = "The request is not valid multipart/form-data."


class Upload(NamedTuple):
    name: str
    data: bytes


def form_parts(body: bytes, content_type: str) -> dict[str, list[Upload]]:
    """The files of a multipart/form-data body, by the name of their part."""
    boundary = HeaderParser().parsestr(f"Content-Type: {content_type}").get_boundary()
    if not boundary:
        raise InputError(_MALFORMED)
    delimiter = b"\r\n--" + boundary.encode()
    body = b"\r\n" + body
    if body.count(delimiter) > MAX_FILES + 2:  # One more part holds the fields, and one ends them.
        raise InputError(f"The page takes up to {MAX_FILES:,} files. Put them in a zip.")
    _, *parts = body.split(delimiter)
    if not parts or not parts.pop().startswith(b"--"):
        raise InputError(_MALFORMED)

    uploads: dict[str, list[Upload]] = {}
    for part in parts:
        head, gap, data = part.partition(b"\r\n\r\n")
        if not gap or len(head) > MAX_HEADER_BYTES:
            raise InputError(_MALFORMED)
        headers = HeaderParser().parsestr(head.decode(errors="replace").lstrip())
        upload = Upload(_disposition(headers, "filename") or "The file", data)
        uploads.setdefault(_disposition(headers, "name"), []).append(upload)
    return uploads


def _disposition(headers: Message, parameter: str) -> str:
    return collapse_rfc2231_value(headers.get_param(parameter, "", "content-disposition"))
