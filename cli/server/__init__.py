"""The MCP server. Only `pagecut mcp` imports these modules."""
