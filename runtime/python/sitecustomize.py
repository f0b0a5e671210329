"""Loaded into every Python process of a test command. It hooks pytest and unittest as they are imported."""
import os
import sys

if sys.version_info >= (3, 6) and "ANGRY_RALPH_TEST_RUN" in os.environ:
    from angry_ralph_hooks import imports

    imports.install()

if sys.version_info >= (3, 6) and os.path.isdir(os.environ.get("ANGRY_RALPH_LINES", "")):
    from angry_ralph_hooks import lines

    lines.install(os.environ["ANGRY_RALPH_LINES"])

# This file hides the interpreter's or the project's own, which must still run.
_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [path for path in sys.path if os.path.abspath(path) != _here]
_ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = _ours
