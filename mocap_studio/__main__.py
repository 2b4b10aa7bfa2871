"""`python -m mocap_studio` is `mocap-studio`."""

import sys

from mocap_studio.cli import main

sys.exit(main())
