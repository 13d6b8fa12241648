"""What each request does, as plain functions that a helper process can run. No FastAPI here."""
