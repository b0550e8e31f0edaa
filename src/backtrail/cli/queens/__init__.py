"""Count, place, complete and search for queens that leave each other alone."""
