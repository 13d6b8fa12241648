"""What routes ask a helper process to do. Each task takes a `Context`, and imports nothing of FastAPI."""
