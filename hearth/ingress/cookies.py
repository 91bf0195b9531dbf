"""A person's two cookies."""

from werkzeug.http import dump_cookie

from hearth.core.access.viewer import SIGN_IN_DAYS
from hearth.settings import Settings

SESSION = "hearth_session"
BROWSER = "hearth_browser"


def header(settings: Settings, name: str, secret: str | None) -> str:
    """The value of a `Set-Cookie` header. With None, it clears the cookie."""
    return dump_cookie(
        name,
        secret or "",
        max_age=SIGN_IN_DAYS * 86400 if secret else 0,
        secure=(settings.origin or "").startswith("https:"),
        httponly=True,
        samesite="Lax",
    )
