"""What the API and the gateway share at the one port: who is calling, and the handoff of a WebSocket."""
