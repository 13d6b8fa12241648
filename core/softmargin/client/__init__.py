"""`softmargin.Client`: the HTTP API from Python. Each module adds the methods for one group of routes."""
