"""The effect log: appending to it, following it in order, replaying from it and pruning it."""
