"""The command line: the only code, course methods aside, that prints."""
