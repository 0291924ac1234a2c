// A hook in C, with no SDK: only the bindings that wit-bindgen makes from the WIT.
#include "hook.h"

#include <string.h>

static bool runs_sudo(uint32_t action, const tenter_hook_types_action_t *what) {
    tenter_hook_shell_script_t script;
    if (!tenter_hook_shell_analyze(action, &script)) return false;
    // Nothing is freed, since each event gets a new instance.
    for (size_t i = 0; i < script.commands.len; i++) {
        hook_string_t name = script.commands.ptr[i].name;
        if (name.len == 4 && memcmp(name.ptr, "sudo", 4) == 0) return true;
    }
    // A line that could not be followed to its end may run whatever it mentions.
    hook_string_t line = what->val.shell.text;
    for (size_t i = 0; !script.complete && i + 4 <= line.len; i++) {
        if (memcmp(line.ptr + i, "sudo", 4) == 0) return true;
    }
    return false;
}

void exports_tenter_hook_handler_on_event(exports_tenter_hook_handler_context_t *ctx,
                                          exports_tenter_hook_handler_decision_t *decision) {
    *decision = (exports_tenter_hook_handler_decision_t){.verdict.tag = TENTER_HOOK_TYPES_VERDICT_PASS};
    if (ctx->event.tag != TENTER_HOOK_TYPES_EVENT_PRE_TOOL) return;
    for (uint32_t action = 0; action < ctx->event.val.pre_tool.actions.len; action++) {
        if (runs_sudo(action, &ctx->event.val.pre_tool.actions.ptr[action])) {
            decision->verdict.tag = TENTER_HOOK_TYPES_VERDICT_DENY;
            hook_string_dup(&decision->verdict.val.deny, "Ask the user to run what needs sudo.");
            return;
        }
    }
}
