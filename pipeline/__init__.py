"""Plain Python between a command and a kernel."""

import sys

from pipeline.aliases import OldPaths

__version__ = "0.2.0"

sys.meta_path.insert(0, OldPaths())
