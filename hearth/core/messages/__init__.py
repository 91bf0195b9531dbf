"""Messages once they are sent: history, edits, reactions, read marks, the inbox and search."""
