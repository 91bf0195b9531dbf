"""Hearth as tools for a coding agent, over the Model Context Protocol. It uses the client library alone."""
