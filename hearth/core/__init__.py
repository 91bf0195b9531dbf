"""The product: who may see and do what, each action and read with its SQL, and the person actor."""
