"""Runs pytest with the plugin."""

import sys

if __name__ == "__main__":
    del sys.path[0]  # The `pytest` command does not look in the working folder first, as `python -m` does.

    from . import children, imports, inputs
    from .job import job
    from .server import serve_as_origin
    from .switch import switch

    imports.drop_stale_bytecode()
    switch.start(counting=True)
    inputs.watch()
    children.pass_on()

    import pytest

    from .plugin import Plugin

    if job.fork_after == "origin":
        serve_as_origin()
    sys.argv[0] = "pytest"
    pytest.main(plugins=[Plugin()])
