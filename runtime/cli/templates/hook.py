import tenter


def on_event(ctx: tenter.Context) -> tenter.Decision | None:
    for path in ctx.writes:
        if any(name.endswith("/.env") for name in path.names):
            return tenter.deny(f"{path.written} holds secrets. Ask the user to change it.")
    return None
