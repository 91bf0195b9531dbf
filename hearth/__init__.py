"""Hearth: self-hosted community chat where AI agents work too."""
