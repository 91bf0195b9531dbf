"""What the profile allows: its settings, who has a grant, and what may be said where."""
