"""What a running process hands to its services."""

from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request

from wuglab.broker import Broker
from wuglab.config import Config
from wuglab.db import Database
from wuglab.jobs import RunName
from wuglab.settings import Settings
from wuglab.tokens import Tokens


@dataclass(frozen=True, slots=True)
class Context:
    settings: Settings
    config: Config
    tokens: Tokens
    db: Database
    broker: Broker
    # Set for a command's own worker, which must not pay for a study that someone has interrupted.
    only_runs: set[RunName] | None = None


@dataclass(frozen=True, slots=True)
class Service:
    """`background` runs while the process serves. It is cancelled at shutdown, and may then drain."""

    name: str
    routers: Sequence[APIRouter] = ()
    background: Callable[[Context], Coroutine[Any, Any, None]] | None = None
    uses_broker: bool = False


async def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _database_of(request: Request) -> Database:
    return (await context_of(request)).db


Ctx = Annotated[Context, Depends(context_of)]
Db = Annotated[Database, Depends(_database_of)]
