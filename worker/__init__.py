"""Celery: the queue, tasks, leases and the sweeper."""
