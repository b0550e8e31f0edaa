"""From a course site's download to marks and feedback."""
