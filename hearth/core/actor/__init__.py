"""The actor: one supervisor task for each connected person, which owns their seq, replay buffer and token filters."""
