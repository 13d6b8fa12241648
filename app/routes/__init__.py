"""One module for each resource. Routes only translate HTTP."""
