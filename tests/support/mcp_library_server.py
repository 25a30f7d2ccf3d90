"""This real MCP server has resources and prompts. Run it to serve over stdio."""

import sys
from pathlib import Path


def with_library(**fields):
    return {"command": sys.executable, "args": [__file__], **fields}


def _serve():
    from mcp.server import MCPServer

    sys.path.insert(0, str(Path(__file__).parents[2]))
    from tests.support.documents import pdf, picture

    server = MCPServer("library", log_level="CRITICAL")

    @server.resource("notes://plan", name="The plan")
    def plan() -> str:
        return "Ship on Friday."

    @server.resource("notes://logo", mime_type="image/bmp")
    def logo() -> bytes:
        return picture(kind="BMP")

    @server.resource("notes://report", mime_type="application/pdf")
    def report() -> bytes:
        return pdf("Sales rose")

    @server.resource("notes://day/{day}")
    def day(day: str) -> str:
        return f"Nothing on {day}."

    @server.prompt(description="Review a file")
    def review(file: str, focus: str = "everything") -> str:
        return f"Review {file} for {focus}."

    server.run()


if __name__ == "__main__":
    _serve()
