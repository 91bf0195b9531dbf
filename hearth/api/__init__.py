"""HTTP: the routes, the OpenAPI document and the web app's files."""
