"""Carrying the log to the gateways, in order, and the `fanout` process, which relays and prunes it."""
