//! Backslashes, as the shell and its builtins read them.

/// Between double quotes.
pub fn in_quotes(text: &str) -> String {
    let (mut result, mut characters) = (String::with_capacity(text.len()), text.chars().peekable());
    while let Some(character) = characters.next() {
        match characters.next_if(|next| character == '\\' && "$`\"\\\n".contains(*next)) {
            Some('\n') => {}
            escaped => result.push(escaped.unwrap_or(character)),
        }
    }
    result
}

/// As in `$'…'` and `printf`. In `echo -e`, an octal number has a `0` in front.
pub fn c_style(text: &str, leading_zero: bool) -> String {
    let (mut result, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('\\') {
        result += before;
        let (skip, radix, most) = match after.chars().next() {
            Some('x') => (1, 16, 2),
            Some('u') => (1, 16, 4),
            Some('U') => (1, 16, 8),
            Some('0') if leading_zero => (1, 8, 3),
            _ => (0, 8, 3),
        };
        let digits = after[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let number = u32::from_str_radix(&after[skip..skip + digits], radix).ok().and_then(char::from_u32);
        let named = after
            .chars()
            .next()
            .and_then(|letter| "abefnrtv\\'\"".find(letter))
            .map(|at| b"\x07\x08\x1b\x0c\n\r\t\x0b\\'\""[at]);
        let (character, length) =
            number.map(|number| (number, skip + digits)).or(named.map(|byte| (byte.into(), 1))).unwrap_or(('\\', 0));
        result.push(character);
        rest = &after[length..];
    }
    result + rest
}

/// What `printf` prints, for formats with nothing but `%s`, `%b`, `%d` and `%%` in them.
pub fn printf(format: &str, mut arguments: &[&str], max_bytes: usize) -> Option<String> {
    let mut output = String::new();
    loop {
        let (before, mut rest) = (arguments.len(), format);
        while let Some((text, after)) = rest.split_once('%') {
            output += &c_style(text, false);
            let mut next = || arguments.split_off_first().copied().unwrap_or_default();
            match after.chars().next()? {
                '%' => output.push('%'),
                's' | 'd' => output += next(),
                'b' => output += &c_style(next(), true),
                _ => return None,
            }
            rest = &after[1..];
        }
        output += &c_style(rest, false);
        if output.len() > max_bytes {
            return None;
        }
        if arguments.is_empty() || arguments.len() == before {
            return Some(output);
        }
    }
}
