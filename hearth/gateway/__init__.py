"""WebSockets: the handshake, frames, heartbeats and backpressure, and the registry of actors."""
