"""The classroom: review, trace and set the three course exercises.

assignment   an exercise as one course sets it: its size, names and points
submission   one student's files, and which exercise each answers
sandbox      runs her code as a guest, which only tells what it saw
review       judges that against each requirement of the exercise
trace        shows it as a tree of calls
classes      turns a course site's download into marks and feedback
worksheets   sets each student questions of her own
own_code     loads a file of the user's own, with no sandbox, for the queens' searches

The public names are listed in `__init__.pyi`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
