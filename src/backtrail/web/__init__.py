"""One page with two back ends. It holds no puzzle logic. Read it in this order:

api        what a route is, and how its fields are read
routes/    each puzzle's routes
server     answers them over HTTP, for `backtrail serve`
browser    answers them in a Web Worker, and reviews and traces a student's code there
runtime    fetches what the browser needs to run Python
site       gathers the page's files, and writes them for `backtrail site`
static/    the page, in plain JavaScript modules. Start with js/main.js, then each tab's tab.js
"""
