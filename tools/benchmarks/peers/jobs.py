"""Runs in the peers' environment: `python jobs.py MODULE.FUNCTION`, with the arguments and the result in JSON."""

import json
import sys
from importlib import import_module

if __name__ == "__main__":
    module, function = sys.argv[1].split(".")
    print("\n" + json.dumps(getattr(import_module(module), function)(**json.load(sys.stdin))))
