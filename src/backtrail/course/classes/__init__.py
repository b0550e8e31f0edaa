"""From a course site's download to marks. Start at `marking`, which calls the others in this order:

rosters      reads the class list
downloads    tells whose each file is, by the sites' `layouts`. `handed_in` reads the files
gradebook    matches the work to the roster, and fills in a site's gradebook
similarity   finds near copies
marks        is what was found, as data and as files

`autograder` packs all of it for Gradescope, with the two scripts in this folder.
"""
