"""A tool whose schema has everything that Pydantic emits."""

from __future__ import annotations

from typing import Literal

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations
from pydantic import BaseModel

app = FastMCP("forms")


class Node(BaseModel):
    label: str
    children: list[Node] = []


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int


class Dog(BaseModel):
    kind: Literal["dog"]
    tricks: list[str]


@app.tool(annotations=ToolAnnotations(destructiveHint=True))
def everything(
    id: int,
    title: str,
    offset: float = 0,
    note: str | None = None,
    untouched: str | None = None,
    tree: Node | None = None,
    pet: Cat | Dog | None = None,
    limits: dict[str, int] | None = None,
) -> str:
    """Takes a bit of everything."""
    return f"got {id}"


app.run()
