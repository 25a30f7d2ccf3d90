import sys

from kxen_desktop.ui.main import main

sys.exit(main())
