"""The first code to run in the bundle. PyInstaller's own hooks then change the environment."""

import os
import sys

vars(sys)["users_environment"] = dict(os.environ)
