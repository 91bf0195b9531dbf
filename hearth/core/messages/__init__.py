"""Messages once they are sent: history, edits, reactions, read marks and the inbox."""
