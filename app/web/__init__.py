"""What every request passes through: access checks, errors, metrics and logs."""
