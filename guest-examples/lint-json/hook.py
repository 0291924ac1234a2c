"""Lints a saved file with Python's own standard library."""

import json
from pathlib import Path

import tenter


def on_event(ctx: tenter.Context) -> tenter.Decision | None:
    for path in (Path(path.resolved) for path in ctx.writes if path.resolved.endswith(".json")):
        try:
            json.loads(path.read_bytes())
        except ValueError as error:
            return tenter.Decision(context=f"{path.name} is not valid JSON: {error}")
    return None
