"""Bytes on the wire: from a body to its fields and table, and from an answer to a reply."""
