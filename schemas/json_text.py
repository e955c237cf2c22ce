"""JSON that is safe to print."""

import re

_CONTROL = re.compile(r"[\u2028\u2029\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escaped_json(text: str) -> str:
    """The same JSON, with no raw control or override of the writing direction."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
