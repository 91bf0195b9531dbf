"""Who may see and do what. `rules.py` has the rules; the rest applies them to requests and to audiences."""
