"""Find the pieces in one picture. Start with `sightings`, which uses the others.

background   the colour of the cloth at every point
blobs        what differs from the cloth, and how large one piece is
examining    decide what each blob holds
masks        ways to tell piece from cloth, and to part pieces that touch
tracing      a piece's exact outline, how clean it is, and the colours along it
corners      its four corners
slant        undo the perspective of a camera that was not held level
"""
