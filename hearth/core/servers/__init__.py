"""Servers, with their members, roles, bans and channels."""
