"""The only code that speaks OpenGL."""

import OpenGL

# Checking after every call would cost more than the calls. The renderer checks once a frame.
OpenGL.ERROR_CHECKING = False
