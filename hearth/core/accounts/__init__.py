"""People's and agents' accounts, their credentials, and what the operator does to them."""
