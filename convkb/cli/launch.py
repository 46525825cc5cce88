"""`python -m convkb.cli.launch NAME=VALUE… COMMAND…`: like env(1), which Task Scheduler and Windows shells lack."""

import os
import sys
from itertools import takewhile

from convkb.cli import main

if __name__ == "__main__":
    assignments = list(takewhile(lambda word: "=" in word and word.partition("=")[0].isupper(), sys.argv[1:]))
    os.environ.update(word.partition("=")[::2] for word in assignments)
    main(sys.argv[1 + len(assignments) :], prog_name="convkb")
