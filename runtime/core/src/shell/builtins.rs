//! Commands that change the shell's own state, or whose output is known.

use super::arguments::Arguments;
use super::evaluate::{Evaluator, Flow};
use super::invoke::Started;
use super::{Certainty, Word, escapes};

/// The list of folders that `pushd` has left.
const STACK: &str = "pushd folders";

impl Evaluator<'_> {
    /// What it prints, if it is one of those that are followed.
    pub(super) fn builtin(&mut self, Started { name, words, input, .. }: &Started) -> Option<Flow> {
        let printed =
            |text: Option<String>| Flow { text: text.filter(|_| words.iter().all(Word::is_known)), from: Vec::new() };
        // These change what later names or descriptors mean.
        let has = |option: &str| words.iter().any(|word| word.text == option);
        let opens = name == "exec" && (words.is_empty() || words[0].text.starts_with('{'));
        self.budget.allows(
            !(opens
                || name == "enable"
                || (name == "alias" && !words.is_empty())
                || (name == "hash" && has("-p"))
                || (name == "mapfile" && has("-C"))),
        );
        Some(match name.as_str() {
            "cd" | "pushd" | "popd" => self.change_folder(name, words),
            "pwd" => Flow::of(self.scope.get("PWD")?.pop()?),
            "which" => printed(Some(format!("/usr/bin/{}", words.first()?.text))),
            "cat" if words.iter().all(|word| word.text == "-") => Flow { text: input.text.clone(), from: Vec::new() },
            "echo" => {
                let is_option = |word: &&Word| {
                    word.text.len() > 1
                        && word.text.starts_with('-')
                        && word.text[1..].chars().all(|letter| "neE".contains(letter))
                };
                let (options, rest) = words.split_at(words.iter().take_while(is_option).count());
                let text = Word::joined(rest, " ").text + "\n";
                printed(Some(if options.iter().any(|option| option.text.contains('e')) {
                    escapes::c_style(&text, true)
                } else {
                    text
                }))
            }
            "printf" => {
                let arguments = Arguments::split(words, &["-v"], true);
                let operands: Vec<_> = arguments.operands.iter().map(|word| word.text.as_str()).collect();
                let output = printed(escapes::printf(operands.first()?, &operands[1..], self.budget.bytes));
                match arguments.value("-v") {
                    Some(variable) => {
                        self.set_from(&variable.text, &Flow { from: Word::joined(words, "").from, ..output })
                    }
                    None => output,
                }
            }
            "read" | "mapfile" | "readarray" => {
                let names = Arguments::split(words, &["-p -d -n -N -u -C -c"], false).operands;
                let line = input
                    .text
                    .as_ref()
                    .and_then(|text| text.lines().next())
                    .filter(|_| names.len() == 1)
                    .map(String::from);
                let value = Flow { text: line, from: [&input.from[..], &[self.next_index() - 1]].concat() };
                names.iter().for_each(|name| drop(self.set_from(&name.text, &value)));
                Flow::silent()
            }
            "shift" => {
                let count = words.first().map_or(Ok(1), |count| count.text.parse()).ok()?;
                let lists = self.scope.lists("@")?;
                self.set_positional(lists.iter().map(|list| list.get(count..).unwrap_or(list).to_vec()).collect());
                Flow::silent()
            }
            "set" => {
                let has_options = words.first()?.text.starts_with(['-', '+']);
                let start = if has_options { words.iter().position(|word| word.text == "--")? + 1 } else { 0 };
                self.set_positional(vec![words[start..].to_vec()]);
                Flow::silent()
            }
            "unset" => {
                words.iter().for_each(|name| self.scope.set(&name.text, Vec::new()));
                Flow::silent()
            }
            _ => return None,
        })
    }

    fn set_from(&mut self, name: &str, flow: &Flow) -> Flow {
        let value = flow.text.as_ref().map_or_else(|| Word::variable(name), Word::exact);
        self.scope.set(name, vec![Word { from: flow.from.clone(), ..value }]);
        Flow::silent()
    }

    fn change_folder(&mut self, name: &str, words: &[Word]) -> Flow {
        let operand = Arguments::split(words, &[], false).operands.into_iter().next();
        // After branches that differ, it is as unknown as that of the agent's shell.
        let mut stack =
            self.scope.lists(STACK).filter(|all| all.len() == 1).map(|all| all[0].clone()).unwrap_or_default();
        let popped = if name == "popd" || (name == "pushd" && operand.is_none()) { stack.pop() } else { None };
        if name != "cd" {
            stack.extend(self.scope.get("PWD").and_then(|mut here| here.pop()).filter(|_| name == "pushd"));
            self.scope.set_lists(STACK, vec![stack]);
        }
        let target = match operand {
            _ if name == "popd" => popped.map(|folder| vec![folder]),
            None if name == "pushd" => popped.map(|folder| vec![folder]),
            Some(word) if word.text == "-" => self.scope.get("OLDPWD"),
            Some(word) => Some(vec![word]),
            None => self.scope.get("HOME"),
        };
        let folder = target
            .and_then(|mut targets| targets.pop())
            .filter(|word| word.certainty == Certainty::Exact)
            .and_then(|word| self.path_of(&word));
        if folder.as_ref().is_some_and(|folder| !self.is_folder(folder)) {
            self.stranded.extend(self.scope.folders.clone());
        }
        self.scope.change_folder(vec![folder]);
        Flow::silent()
    }
}
