"""The service's answers as a person reads them in a terminal."""
