"""Telling a video's name from a photo's, and showing a URL without its secrets."""

import re

SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg"),
    *(".flv", ".wmv", ".asf", ".3gp", ".dav", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg"),
)
_URL = re.compile(r"(rtsps?|rtmps?|https?|tcp|udp|srt)://", re.IGNORECASE)
_LOGIN = re.compile(r"\b((?:rts|rtm|htt|tc|ud)ps?:/+|srt:/+)([^:/@]*:)?.*@", re.IGNORECASE)
_SECRET = re.compile(r"((?:pass\w*|pwd|token|secret|key|auth|sig\w*)=)[^&;\s]*", re.IGNORECASE)


def is_url(name: str) -> bool:
    return bool(_URL.match(name))


def is_video(name: str) -> bool:
    return is_url(name) or name.lower().endswith(SUFFIXES)


def redacted(text: str) -> str:
    """Cameras take a password before the host, in the path or in the query."""
    return _SECRET.sub(r"\1***", _LOGIN.sub(r"\1\2***@", text)) if ":/" in text else text
