"""Mathematics and tables, with no knowledge of HTTP, SQL or Celery."""
