"""Between the WIT and a hook's `on_event`. `tenter build` starts from here."""

import contextlib
import importlib
import json
import os
import re
import sys
import traceback
from typing import Any

import tenter
from wit_world import exports
from wit_world.imports import types

# A component holds only the modules that were loaded while it was built, and these are often loaded late.
for name in ("_strptime", "base64", "datetime", "encodings.ascii", "encodings.latin_1", "encodings.utf_8_sig",
             "fnmatch", "hashlib", "math", "pathlib", "random", "shlex", "time", "tomllib",
             "urllib.parse"):  # fmt: skip
    importlib.import_module(name)

on_event = importlib.import_module("hook").on_event
# The folders of the build are not there at an event, and looking in them would only be refused.
sys.path.clear()


def _case_names(prefix: str) -> dict[type, Any]:
    """`Event_PreTool` is `pre-tool`."""
    cases = {name.removeprefix(prefix): case for name, case in vars(types).items() if name.startswith(prefix)}
    return {case: re.sub("(?<=.)(?=[A-Z])", "-", name).lower() for name, case in cases.items()}


EVENTS, ACTIONS = _case_names("Event_"), _case_names("Action_")
VERDICTS = {name: case for case, name in _case_names("Verdict_").items()}


def _action(index: int, action: types.Action) -> tenter.Action:
    kind = ACTIONS[type(action)]
    match action.value:
        case types.Path(written, resolved):
            return tenter.Action(index, kind, path=tenter.Path(written, resolved))
        case types.CommandLine(text, cwd):
            return tenter.Action(index, kind, command=text, cwd=cwd)
        case types.McpTool(server, tool):
            return tenter.Action(index, kind, server=server, tool=tool)
        case text:
            return tenter.Action(index, kind, url=text) if kind == "fetch" else tenter.Action(index, kind, tool=text)


def _context(ctx: types.Context) -> tenter.Context:
    value = getattr(ctx.event, "value", "")
    call = value if isinstance(value, types.ToolCall) else getattr(value, "call", None)
    return tenter.Context(
        event=EVENTS[type(ctx.event)],
        text=value if isinstance(value, str) else "",
        tool=tenter.Tool(call.id, call.name, getattr(value, "failed", False)) if call else None,
        actions=[_action(index, action) for index, action in enumerate(call.actions)] if call else [],
        agent=ctx.agent,
        session=ctx.session,
        subagent=ctx.subagent,
        roots=ctx.roots,
        cwd=ctx.cwd,
        home=ctx.home,
        transcript=ctx.transcript,
        settings={} if ctx.settings == "{}" else json.loads(ctx.settings),
    )


def _decision(decision: object, ctx: tenter.Context) -> types.Decision:
    """An answer that is not understood is a failure, so that a slip never passes for "no opinion"."""
    if not isinstance(decision, tenter.Decision):
        raise TypeError("on_event must return a decision, such as tenter.deny(...), or None")
    rewrites: list[types.Rewrite] = []
    if isinstance(decision.command, str):
        first = next((action.index for action in ctx.actions if action.kind == "shell"), 0)
        rewrites.append(types.Rewrite_Command((first, decision.command)))
    elif decision.command is not None:
        rewrites.append(types.Rewrite_Command(decision.command))
    if decision.input is not None:
        rewrites.append(types.Rewrite_Input(json.dumps(decision.input)))
    if decision.output is not None:
        rewrites.append(types.Rewrite_Output(decision.output))
    if len(rewrites) > 1:
        raise TypeError("a decision has only one of command, input and output")
    case = VERDICTS[decision.verdict]
    verdict = case() if decision.verdict in ("pass", "approve") and not decision.reason else case(str(decision.reason))
    return types.Decision(verdict, rewrites[0] if rewrites else None, decision.context, decision.notice)


def _describe(error: BaseException) -> str:
    """The last place in the hook's own folder, which the build mounts beside the SDK's."""
    folder = os.path.dirname(on_event.__code__.co_filename) + "/"
    places = [
        f"{frame.f_code.co_filename.removeprefix(folder)}:{line}: "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(folder)
    ]
    advice = "; import it at the top of the file" if isinstance(error, ModuleNotFoundError) else ""
    return f"{''.join(places[-1:])}{type(error).__name__}: {error}{advice}"


class Handler(exports.Handler):
    def on_event(self, ctx: types.Context) -> types.Decision:
        holding = [root for root in ctx.roots if f"{ctx.cwd}/".startswith(f"{root}/")]
        with contextlib.suppress(OSError):
            os.chdir(max(holding, key=len, default=ctx.roots[0]))
        try:
            context = _context(ctx)
            decision = on_event(context)
            return _decision(tenter.Decision() if decision is None else decision, context)
        except BaseException as error:
            return types.Decision(types.Verdict_Fail(_describe(error)), None, None, None)
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
