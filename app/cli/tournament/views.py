from matchlog.cli.tables import Printer

PRINTERS: dict[str, Printer] = {}
