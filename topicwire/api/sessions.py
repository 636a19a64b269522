"""A browser's session: a cookie that a token has signed. It does not hold the token, and ends when that is changed."""

import hmac
import re
import time
from collections.abc import Iterable, Mapping

from topicwire.settings import Settings

SESSION_SECONDS = 30 * 86_400


def cookie_name(purpose: str, authority: str) -> str:
    """Cookies take no notice of ports, and two desks on one machine must not share theirs."""
    port = re.search(r":(\d{1,5})$", authority, re.ASCII)
    return f"topicwire-{purpose}-{port[1]}" if port else f"topicwire-{purpose}"


def session_for(settings: Settings, shown: str) -> str | None:
    """A cookie's value, for a right token."""
    tokens = [token.encode() for token in (settings.token, settings.read_token) if token]
    right = (token for token in tokens if hmac.compare_digest(token, shown.encode()))
    return next((_signed(token, int(time.time()) + SESSION_SECONDS) for token in right), None)


def signer(headers: Mapping[str, str], tokens: Iterable[bytes]) -> bytes | None:
    """The token behind a request's session, if it has one that still runs."""
    name = cookie_name("session", headers.get("host", ""))
    found = re.search(rf"(?:^|; *){name}=((\d{{1,12}})\.\w+)", headers.get("cookie", ""), re.ASCII)
    if not found or int(found[2]) < time.time():
        return None
    return next((token for token in tokens if hmac.compare_digest(_signed(token, int(found[2])), found[1])), None)


def _signed(token: bytes, expiry: int) -> str:
    return f"{expiry}.{hmac.new(token, b'session until %d' % expiry, 'sha256').hexdigest()}"
