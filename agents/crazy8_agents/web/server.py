"""The requests that the page may make, and the loopback server that answers them."""

import os
import socket
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import waitress
from flask import Flask, Response, abort, request, send_from_directory
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json
from werkzeug.exceptions import HTTPException, InternalServerError

from crazy8_agents.analysis.advice import Adviser
from crazy8_agents.analysis.review import review
from crazy8_agents.play.live_game import Refused
from crazy8_agents.web.room import OutOfDate, Room
from crazy8_env.cards import NUM_ACTIONS
from crazy8_env.render.page import ASSETS
from crazy8_env.replay import Replay
from crazy8_env.rules import MAX_PLAYERS, Rules
from crazy8_env.support.files import validated

LOOPBACK = "127.0.0.1"
_MAX_REQUEST_BYTES = 2**16
_ONLY_OWN_FILES = "default-src 'self'; img-src data:; frame-ancestors 'none'"


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Change(Body):
    version: str  # of the state that the page shows


class Move(Change):
    action: int = Field(ge=0, lt=NUM_ACTIONS)


class Deal(Body):
    after: str  # the id of the game that the page shows
    options: dict[str, Any]
    seat: int
    opponents: list[str] = Field(min_length=1, max_length=MAX_PLAYERS)


class Preset(Body):
    preset: str
    num_players: int


Json = dict[str, Any]


def bind(port: int) -> socket.socket:
    """Take the port on loopback, or any free one for 0."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise ValueError(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}; try another --port") from None


def create_server(app: Flask, listener: socket.socket) -> Any:
    """A server that answers from ``run()`` until Ctrl-C."""
    return waitress.create_server(app, sockets=[listener], threads=8, max_request_body_size=_MAX_REQUEST_BYTES)


def create_app(room: Room) -> Flask:
    app = Flask(__name__)
    app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]
    _guard(app)
    _serve_pages(app, room)
    _serve_game(app, room)
    return app


def _guard(app: Flask) -> None:
    """Keep other sites out, and make every refusal a short message."""

    @app.before_request
    def refuse_other_origins() -> None:
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "Only the table's own page may ask this.")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.setdefault("Content-Security-Policy", _ONLY_OWN_FILES)
        response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
        return response

    app.register_error_handler(ValueError, lambda error: ({"error": str(error)}, 400))
    app.register_error_handler(OutOfDate, lambda error: ({"error": str(error)}, 409))
    app.register_error_handler(HTTPException, lambda error: ({"error": error.description}, error.code))
    failure = {"error": "That failed. The terminal that runs the table says why."}
    app.register_error_handler(InternalServerError, lambda error: (failure, 500))


def _serve_pages(app: Flask, room: Room) -> None:
    @app.get("/")
    def table() -> Response:
        return app.send_static_file("index.html")

    @app.get("/page/<any('table.css', 'table.js'):name>")
    def shared_with_replays(name: str) -> Response:
        return send_from_directory(ASSETS, name)

    @lru_cache(maxsize=4)
    def reviewed(name: str) -> str:
        replay = Replay.load(room.saved_games.path(name))
        adviser = Adviser(replay.game_rules)
        return replay.page(review(replay, adviser.agent, adviser.name))

    @app.get("/games/<name>.html")
    def saved_game(name: str) -> Response:
        if name not in room.saved_games:
            abort(404, "No game was saved under this name.")
        own_policy = {"Content-Security-Policy": "frame-ancestors 'none'"}  # the page states the rest itself
        return Response(reviewed(name), headers=own_policy)


def _serve_game(app: Flask, room: Room) -> None:
    @app.get("/api/state")
    def state() -> Json:
        return room.state()

    @app.get("/api/record")
    def record() -> Json:
        return room.record()

    @app.post("/api/preset")
    def preset() -> Json:
        body = _body(Preset)
        return asdict(Rules.of(body.preset, num_players=body.num_players))

    @app.post("/api/deal")
    def deal() -> Json:
        body = _body(Deal)
        room.deal(body.after, Rules.of(**body.options), body.seat, body.opponents)
        return room.state()

    @app.post("/api/move")
    def move() -> Json:
        body = _body(Move)
        with room.changing(body.version) as game:
            game.move(body.action)
        return room.state()

    @app.post("/api/advance")
    def advance() -> Json:
        with room.changing(_body(Change).version) as game:
            try:
                game.advance()
            except Refused:
                raise
            except ValueError as error:  # which may list the agent's cards, so only the terminal gets it
                raise RuntimeError("an agent failed to move") from error
        return room.state()

    @app.post("/api/hint")
    def hint() -> Json:
        with room.changing(_body(Change).version) as game:
            game.hint()
        return room.state()


def _body[AnyBody: Body](model: type[AnyBody]) -> AnyBody:
    if not request.is_json:
        abort(415, "A request must be sent as application/json.")
    try:
        data = from_json(request.get_data())  # which, unlike Flask's reader, limits the depth
    except ValueError as error:
        raise ValueError(f"this request is not valid JSON: {error}") from None
    return validated(model, data, "this request")
