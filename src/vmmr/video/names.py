"""Telling a video's name from a photo's, and showing a URL without its secrets."""

import re

SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg"),
    *(".flv", ".wmv", ".asf", ".3gp", ".dav", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg"),
)
_URL = re.compile(r"(rtsps?|rtmps?|https?|tcp|udp|srt)://", re.IGNORECASE)
_SCHEME = re.compile(r"\b[a-z][a-z0-9+]+:/+", re.IGNORECASE)  # a Path leaves one slash of two


def is_url(name: str) -> bool:
    return bool(_URL.match(name))


def is_video(name: str) -> bool:
    return is_url(name) or name.lower().endswith(SUFFIXES)


def redacted(text: str) -> str:
    """Without a URL's login, and without all from its first = on. Its scheme may be mistyped.

    Cameras take a password before the host, in the path or in the query, and under any name.
    """
    if not (scheme := _SCHEME.search(text)):
        bare = re.match(r"[^\s/:]+:\S*@", text)
        return redacted(f"url://{text}").removeprefix("url://") if bare else text
    login, at, rest = text[scheme.end() :].rpartition("@")
    if "=" in login:  # either the password or the query has the @
        return f"{text[: scheme.end()]}***"
    place, equals, _ = rest.partition("=")
    return text[: scheme.end()] + "***@" * bool(at) + place + "=***" * bool(equals)
