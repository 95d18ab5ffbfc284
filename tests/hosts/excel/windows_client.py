"""Runs in Windows Python: reads calls as JSON, and prints each one's cells and seconds as JSON.

The argument `{"result": 2}` stands for the first cell of call 2's result, such as a model's text.
The first call's seconds include starting Python.
"""

import json
import sys
from pathlib import Path
from time import perf_counter

from logit_xl.hosts.excel.client import started_server
from logit_xl.hosts.excel.launch import local_launch

request, launch, results = json.load(sys.stdin), local_launch(), []
start = perf_counter()
with started_server(Path(request["dll"] or launch.dll(64)), request["command"] or launch.command) as server:
    for name, *arguments in request["calls"]:
        values = [results[x["result"]]["cells"][0][0] if isinstance(x, dict) else x for x in arguments]
        cells = server.call(name, *values)
        results.append({"cells": cells, "seconds": perf_counter() - start})
        start = perf_counter()
print(json.dumps(results))
