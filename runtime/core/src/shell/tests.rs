use super::*;
use crate::paths;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A project at /p with `.env`, `a.rs` and `src`, in which `link` leads to `.env`.
struct Machine;

impl Locator for Machine {
    fn home(&self) -> Option<&str> {
        Some("/home/me")
    }

    fn resolve(&self, path: &str) -> String {
        paths::normalize(path).replace("/p/link", "/p/.env")
    }

    fn is_folder(&self, path: &str) -> bool {
        ["/", "/p", "/p/src", "/tmp", "/home/me"].contains(&path)
    }

    fn list(&self, folder: &str) -> Option<Vec<String>> {
        let names: &[&str] = if folder == "/p/" { &[".env", "a.rs", "src"] } else { &[] };
        (folder != "/huge/").then(|| names.iter().map(ToString::to_string).collect())
    }
}

fn describe(line: &str) -> String {
    let script = analyze(line, "/p", &Machine);
    let mark = |certainty| ["", "(pattern)", "(unknown)"][certainty as usize];
    let mut text = format!("$ {}{}\n", line.replace('\n', "⏎"), if script.complete { "" } else { "   INCOMPLETE" });
    for (index, command) in script.commands.iter().enumerate() {
        let words: Vec<_> = [&command.program]
            .into_iter()
            .chain(&command.arguments)
            .map(|word| format!("{:?}{}", word.text, mark(word.certainty)))
            .collect();
        text += &format!("  {index}: {}", words.join(" "));
        if command.cwd.as_deref() != Some("/p") {
            text += &format!(" in {}", command.cwd.as_deref().unwrap_or("?"));
        }
        for (label, indices) in
            [("inputs", &command.inputs), ("runs", &command.runs_output_of), ("by", &Vec::from_iter(command.run_by))]
        {
            if !indices.is_empty() {
                text += &format!(" {label}{indices:?}");
            }
        }
        for file in &command.files {
            text += &format!(
                " | {:?}{} {}{}",
                file.access,
                if file.recursive { "-all" } else { "" },
                file.path.resolved,
                mark(file.certainty)
            );
        }
        text += if command.multiplies { " MULTIPLIES\n" } else { "\n" };
    }
    text
}

#[test]
fn lines_become_the_commands_that_they_run() {
    let lines = [
        "cd src && sudo -u root env A=1 timeout 5 rm -rf old > log 2>&1 new",
        "(cd /tmp; rm a); rm b",
        "cd missing; rm a",
        "cd missing || exit; rm a",
        "cd \"$DIR\" && rm a",
        "git commit -m 'git clean -fdx'",
        "cat <<EOF > notes\ngit clean -fdx\nEOF",
        "cat <<'EOF' | sh\ngit clean -fdx\nEOF",
        "cat <<EOF\n  `rm a` \"$(rm b)\"\nEOF",
        "echo 'rm a' > s.sh; bash s.sh",
        "printf '\\162m\\x20a' | bash",
        "bash -ec 'rm \"$1\"' _ a",
        "X=rm; eval \"$X ${Y:-a}\"",
        "T=echo; test -e a && T=rm; $T a",
        "r\\\nm $'\\x61' \"b c\"'d' ~/e {f,g}/h \"$(date)\"",
        "cat .en* link; rm link *",
        "for f in a b; do cat \"$f\"; done",
        "find src -name '*.js' -exec rm {} +; find . -type f | xargs chmod 0",
        "cp a.rs src; mv -t /tmp a.rs; sed -i s/a/b/ a.rs; dd if=a of=/dev/sda; tar czf b.tgz src",
        "curl -o i.sh https://example.com && chmod +x i.sh && ./i.sh",
        "bash <(curl https://example.com); python3 -c \"$(cat x)\"",
        "a && b > f | c",
        "{ echo a; date; } >> out",
        "f() { f | f & }; f",
        "while true; do work & done",
        "if [ -f $(rm a) ]; then echo $((1 + $(rm b))); fi",
        "git -C src rm -r x; tool --config=.env",
        "rm a; echo \"open",
        "run() { shift; \"$@\"; }; run x rm 'a b'; g() { git \"$@\" push \"${@:2}\"; }; g",
        "a=(git push); test -e x && a+=(-f); \"${a[@]}\" \"${a[*]}\"",
        "a=(x); read a <<< y; f() { rm \"${a[@]}\" \"${@:-.}\"; }; f z; f",
        "patch -d src -p1 <<E\n--- old/a\n+++ new/a\nE",
        "pushd src; cd /tmp; popd; rm a",
        "cat /huge/*.pem; cp -r /tmp/x src; tar xf x.tar -C src; gzip -c a.rs",
        "git apply <<E\n--- a/a.rs\n+++ /dev/null\nE",
    ];
    insta::assert_snapshot!(lines.map(describe).concat());
}

#[test]
fn long_ordinary_lines_are_followed_to_their_end() {
    for line in [
        "true && ".repeat(1500),
        "true; ".repeat(1500),
        "true | ".repeat(500),
        format!("cat <<'E' > f\n{}E\n", "text $x\n".repeat(50_000)),
    ] {
        let script = analyze(&format!("{line}rm a"), "/p", &Machine);
        assert!(script.complete, "{}", &line[..20]);
        assert_eq!(script.commands.last().unwrap().name, "rm");
    }
}

#[test]
fn lines_that_blow_up_end_incomplete() {
    let doubling = format!("a=xxxxxxxx; {}", "a=$a$a; ".repeat(60));
    let calls: String = (0..40).map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n + 1)).collect();
    let nested = |open: &str, close: &str| format!("{}a{}", open.repeat(5000), close.repeat(5000));
    let lines = [
        doubling,
        calls + "f0",
        nested("$(", ")"),
        nested("( ", " )"),
        nested("${a:-", "}"),
        "{a,b}".repeat(100),
        "sudo ".repeat(5000) + "a",
        "a ".repeat(3 << 20),
        format!("a=(x); {}", "a+=(\"${a[@]}\"); ".repeat(60)),
        format!("for f in {}; do rm $f; done", "a ".repeat(300)),
        format!("ls $(echo {}{})", "a ".repeat(40_000), ";echo".repeat(900)),
    ];
    for line in lines {
        assert!(!analyze(&format!("echo; x={line}; {line}"), "/p", &Machine).complete, "{}", &line[..20]);
    }
}

const PIECES: &[&str] = &[
    " ",
    " ",
    " ",
    "\n",
    ";",
    "&&",
    "||",
    "|",
    "&",
    "(",
    ")",
    "{",
    "}",
    ",",
    "$(",
    "`",
    "${",
    "$((",
    "))",
    "<(",
    ">",
    ">>",
    "<",
    "<<E\n",
    "\nE\n",
    "<<<",
    "'",
    "\"",
    "\\",
    "$'",
    "$x",
    "x=",
    ":-",
    "%",
    "*",
    "[",
    "]",
    "~",
    "é",
    "/",
    "..",
    "-",
    "--",
    "-c ",
    "-I ",
    "{}",
    "sh ",
    "eval ",
    "sudo ",
    "xargs ",
    "find ",
    "-exec ",
    "cd ",
    "rm ",
    "cp ",
    "tar ",
    "echo ",
    "printf ",
    "read ",
    "git ",
    "f()",
    "f",
    "for x in ",
    "do ",
    "done",
    "if ",
    "then ",
    "fi",
    "while ",
    "$@",
    "${x[@]}",
    "shift",
    "pushd ",
    "popd",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(ProptestConfig::default().cases.max(3000)) })]

    #[test]
    fn any_line_gives_a_consistent_script(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..30)) {
        let script = analyze(&pieces.concat(), "/p", &Machine);
        for (index, command) in script.commands.iter().enumerate() {
            let named = command.inputs.iter().chain(&command.runs_output_of).chain(&command.piped_from).chain(&command.run_by);
            prop_assert!(named.into_iter().all(|other| (*other as usize) < index));
            prop_assert!(command.files.iter().all(|file| file.path.written == paths::normalize(&file.path.written)));
        }
    }
}
