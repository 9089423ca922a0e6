"""The `warpath` command of the wheel. It lies outside the package so that starting the program imports no numpy."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "warpath", "bin", "warpath"), ["warpath", *sys.argv[1:]])
