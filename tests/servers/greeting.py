"""The tutorials' greeting server. It runs on mcp 1.x and crashes at start on 2.x."""

import asyncio

from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.types import TextContent, Tool

GREETINGS = {"zh": "你好，{}", "en": "Hello, {}"}

app = Server("greeting")


@app.list_tools()
async def list_tools():
    properties = {
        "language": {"type": "string", "enum": list(GREETINGS), "description": "The language to greet in"},
        "name": {"type": "string", "description": "Who to greet"},
    }
    schema = {"type": "object", "properties": properties, "required": ["language", "name"]}
    return [Tool(name="get_greeting", description="Greets someone in their language", inputSchema=schema)]


@app.call_tool()
async def call_tool(_tool, arguments):
    return [TextContent(type="text", text=GREETINGS[arguments["language"]].format(arguments["name"]))]


async def main():
    async with stdio_server() as (read, write):
        await app.run(read, write, app.create_initialization_options())


asyncio.run(main())
