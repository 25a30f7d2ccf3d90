# PyInstaller runs this file. The recipe is in bundle.py, where it is linted and type-checked.
import sys

sys.path.insert(0, f"{SPECPATH}/..")

import bundle

bundle.assemble()
