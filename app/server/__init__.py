"""The listening process, and what every request passes through: access checks, errors and logs."""
