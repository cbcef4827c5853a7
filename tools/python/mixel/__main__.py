"""The `mixel` command: it hands over to the program inside the package."""

import os
import signal
import sys

from . import _drivers


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which the program would inherit.
    program = os.path.join(os.path.dirname(__file__), "bin", "mixel")
    additions = {"MIXEL_DRIVER_COMMAND": _drivers.install_command(), **_drivers.loader_environment()}
    os.execve(program, ["mixel", *sys.argv[1:]], {**os.environ, **additions})


if __name__ == "__main__":
    main()
