"""Web addresses without the credentials that a reader's own browser or crawler put in them."""

import re
from urllib.parse import quote, unquote

_ADDRESS = re.compile(r"(?<=\w)://[^\s<>\"]+")
_USER = re.compile(r"(?<=://)(?:[^/\s]*|[^/:@?#\[]+:(?!\d*[/?#])[^@]{1,200})@")
_PARAMETER = re.compile(r"(&amp;|[?&;#])([^?&;#=]{1,80})=([^?&;#]*)")
_SECRET_NAME = re.compile(
    r"token|secret|passw|passphrase|passcode|credential|signature|authoriz|bearer|sessid|sessionid"
    r"|(?:api|access|auth|private|session|subscription|license|user|app)(?:key|code)|keypairid"
    r"|^(?:pwd?|pass|jwt|auth|oauth\w*|user(?:name)?|login|e?mail|otp|hmac|hdnts|saml\w+)$"
    r"|^x(?:amz|goog)|unlockedarticlecode|giftcode|sharecode"
)
# These also name articles and sections, whose values are short or are words.
_MAYBE_SECRET = frozenset(
    {"key", "code", "sid", "sig", "session", "ticket", "gift", "policy", "st"}
)
_RANDOM = re.compile(r"(?!\d+$|[a-z]+(?:[-_][a-z\d]+)+$)[\w%.~+=/-]{12,}")
_WEB_TOKEN = re.compile(r"eyJ[\w-]+\.[\w-]+\.")
_DEEPEST = 3


def without_credentials(text: str) -> str:
    """The text, with no user, password, token or session in any address that it holds."""
    return _ADDRESS.sub(_in_prose, text) if "://" in text else text


def public_address(url: str) -> str:
    """The same for a value that is all one address, which may lack its scheme."""
    if "://" in url:
        return _public(url, _DEEPEST)
    return _public(f"://{url}", _DEEPEST).removeprefix("://") if url else ""


def _in_prose(found: re.Match[str]) -> str:
    address = found[0].rstrip(".,;)]")
    return _public(address, _DEEPEST) + found[0][len(address) :]


def _public(address: str, depth: int) -> str:
    opener = ""

    def kept(found: re.Match[str]) -> str:
        # What follows a dropped parameter takes over its "?" or "#".
        nonlocal opener
        mark, name, value = found.groups()
        mark, opener = opener if opener and mark[0] == "&" else mark, ""
        if _is_secret(re.sub(r"[\W_]", "", unquote(name)).lower(), value):
            opener = mark if mark in "?#" else ""
            return ""
        # A proxy or a redirect has the article's address as a parameter.
        if (
            depth
            and "://" in (inner := unquote(value))
            and (safe := _public(inner, depth - 1)) != inner
        ):
            value = safe if inner == value else quote(safe, safe="")
        return f"{mark}{name}={value}"

    return _PARAMETER.sub(kept, _USER.sub(_after_the_user, address))


def _after_the_user(found: re.Match[str]) -> str:
    """In "host?by=a@b" there is no user, but a password may hold any mark."""
    return found[0] if re.match(r"[^:@]*(?::\d+)?[?#]", found[0]) else ""


def _is_secret(name: str, value: str) -> bool:
    is_likely = name in _MAYBE_SECRET and _RANDOM.fullmatch(value)
    return bool(is_likely or _SECRET_NAME.search(name) or _WEB_TOKEN.match(value))
