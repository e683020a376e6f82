"""Stands in for Claude Code in the five-minute walk: it starts the entry `greeting` and calls its tool."""

import asyncio
import json
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main():
    config = json.loads((Path.home() / ".claude.json").read_text(encoding="utf-8"))
    entry = config["mcpServers"]["greeting"]
    server = StdioServerParameters(command=entry["command"], args=entry["args"], env=entry.get("env"))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        result = await session.call_tool("get_greeting", {"language": "zh", "name": "小明"})
        print(result.content[0].text)


asyncio.run(main())
