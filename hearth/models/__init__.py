"""The public contract, shared by the server and the client library. It imports nothing else of Hearth."""
