"""What leaves the log: pages, tables and totals."""
