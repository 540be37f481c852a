"""A TA's own link names them, and stops working as soon as it is withdrawn."""

from dataclasses import dataclass
from typing import Any

from jupyter_server.auth import PasswordIdentityProvider, User

from ..gradebook.teaching_assistants import holder_of


@dataclass
class InvitedUser(User):
    """This user came by a TA's own link, and not by the one that the desk made for its owner."""


class DeskIdentity(PasswordIdentityProvider):
    async def get_user(self, handler: Any) -> User | None:
        # Jupyter's own cookie would outlast the link, and open any Jupyter that later has the port.
        cookie = f"ta-{self.get_cookie_name(handler)}"
        if token := handler.get_query_argument("token", "") or handler.get_cookie(cookie):
            if name := await handler.settings["desk"].run(lambda desk: holder_of(desk.book, token)):
                handler.set_cookie(cookie, token, httponly=True, samesite="Lax")
                return InvitedUser(name)
            handler.clear_cookie(cookie)
        return await super().get_user(handler)  # type: ignore[misc]
