"""What answers are based on: cited sources, remembered facts, and RSS or Atom items."""
