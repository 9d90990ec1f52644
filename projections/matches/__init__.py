"""Every match of a session, recounted from events and compared with the server."""
