"""Compiles every kernel, or loads it from numba's cache, before a request or a job needs it."""
