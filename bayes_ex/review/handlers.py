"""This Jupyter Server extension serves the page, its files, and the calls that it makes."""

import getpass
import inspect
import json
import mimetypes
import sqlite3
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.serverapp import ServerApp
from tornado import web

from ..errors import UserError
from ..gradebook.notebook_notes import Conflict
from ..pages.layout import TEMPLATES
from . import (
    changes,
    flag_queue,
    marker_comparison,
    overview,
    question_answers,
    rival_notebooks,
    student_work,
)
from .fragments import render
from .ta_links import InvitedUser
from .viewer import Viewer

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
FILES = {
    path.name: path
    for path in [TEMPLATES / "style.css", *Path(__file__).with_name("static").iterdir()]
}

READS: Mapping[str, Callable[..., Any]] = {
    "news": lambda desk: {"revision": desk.revision, "trouble": desk.trouble},
    "markers": marker_comparison.comparison,
    "assignments": overview.assignments,
    "overview": overview.overview,
    "question": question_answers.question,
    "answers": question_answers.answer_list,
    "work": question_answers.shown_work,
    "notebook": student_work.whole_notebook,
    "history": question_answers.history,
    "rival": rival_notebooks.as_handed_in,
    "queue": flag_queue.queue,
    "flags": flag_queue.details,
}


class Private(JupyterHandler):
    @property
    def ta(self) -> str:
        return self.current_user.username if isinstance(self.current_user, InvitedUser) else ""

    @property
    def content_security_policy(self) -> str:
        return POLICY

    def set_default_headers(self) -> None:
        super().set_default_headers()
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")


class Page(Private):
    @web.authenticated
    def get(self) -> None:
        xsrf = self.xsrf_token.decode()
        self.finish(render("desk.html", xsrf=xsrf, marker=getpass.getuser(), ta=self.ta))


class File(Private):
    @web.authenticated
    def get(self, name: str) -> None:
        if name not in FILES:
            raise web.HTTPError(404)
        self.set_header("Content-Type", f"{mimetypes.guess_type(name)[0]}; charset=utf-8")
        self.finish(FILES[name].read_bytes())


class Call(Private, APIHandler):
    @web.authenticated
    async def get(self, name: str) -> None:
        arguments = {key: self.get_argument(key) for key in self.request.query_arguments}
        try:
            inspect.signature(READS[name]).bind(None, **arguments)
        except (KeyError, TypeError):
            raise web.HTTPError(400, "The desk has no such call.") from None
        await self._answer(partial(READS[name], **arguments), writes=False)

    @web.authenticated
    async def post(self, name: str) -> None:
        if name != "action":
            raise web.HTTPError(400, "The desk has no such call.")
        await self._answer(partial(changes.act, body=self.request.body), writes=True)

    async def _answer(self, call: Callable[..., Any], writes: bool) -> None:
        headers = self.request.headers
        viewer = Viewer(headers.get("X-Tab", ""), self.ta, headers.get("X-Names") == "true")
        try:
            reply = await self.settings["desk"].run(call, viewer, writes)
        except UserError as error:
            self.set_status(409 if isinstance(error, Conflict) else 400)
            reply = {"message": str(error)}
        except (OSError, sqlite3.OperationalError) as error:
            self.set_status(503)
            reply = {"message": f"{error}. Check the free disk space and the permissions."}
        await self.finish(json.dumps(reply))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    routes = [("/review", Page), (r"/review/api/(\w+)", Call), (r"/review/([\w.]+)", File)]
    server.web_app.add_handlers(".*$", routes)
