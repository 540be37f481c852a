"""A TA's own link names them, and stops working as soon as it is withdrawn."""

from dataclasses import dataclass
from typing import Any

from jupyter_server.auth import PasswordIdentityProvider, User
from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.base.handlers import JupyterHandler

from ..gradebook.teaching_assistants import holder_of


@dataclass
class InvitedUser(User):
    """This user came by a TA's own link, and not by the one that the desk made for its owner."""


class NoLink(JupyterHandler):
    """This replaces Jupyter's login page, which would ask a TA for a password."""

    @allow_unauthenticated
    def get(self) -> None:
        self.set_status(403)
        self.set_header("Content-Type", "text/plain")
        self.finish(
            "This link does not open the desk: it is incomplete, withdrawn or replaced.\n"
            "Use the one that `bayes-ex review` printed, or ask your instructor for a new one."
        )


class DeskIdentity(PasswordIdentityProvider):
    login_handler_class = NoLink

    async def get_user(self, handler: Any) -> User | None:
        # Jupyter's own cookie would outlast the link, and open any Jupyter that later has the port.
        cookie = f"ta-{self.get_cookie_name(handler)}"
        if token := handler.get_query_argument("token", "") or handler.get_cookie(cookie):
            if name := await handler.settings["desk"].run(lambda desk: holder_of(desk.book, token)):
                handler.set_cookie(cookie, token, httponly=True, samesite="Lax")
                return InvitedUser(name)
            handler.clear_cookie(cookie)
        return await super().get_user(handler)  # type: ignore[misc]
