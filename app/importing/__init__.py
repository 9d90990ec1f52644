"""Reading files into sessions."""
