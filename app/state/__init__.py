"""What an API process keeps between requests: loaded models, helper processes and metrics."""
