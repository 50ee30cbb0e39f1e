//! Lines and numbers, as every text format has them.

use std::borrow::Cow;

use super::problem::{Fault, quoted};

/// UTF-8, or what a byte order mark says, less the Ctrl-Z with which DOS tools end a file. Bytes
/// that are neither become U+FFFD.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let mut text = encoding_rs::UTF_8.decode(bytes).0;
    if let Some(end) = text.trim_end().strip_suffix('\x1a') {
        let length = end.trim_end_matches('\x1a').len();
        match &mut text {
            Cow::Borrowed(text) => *text = &text[..length],
            Cow::Owned(text) => text.truncate(length),
        }
    }
    text
}

/// The lines that are not blank, trimmed and with their numbers. LF, CRLF and CR each end a line.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text
        .lines()
        .flat_map(|line| line.split('\r'))
        .map(str::trim);
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

/// The first word, and the rest without the space before it.
pub(super) fn first_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (word, rest.trim_start())
}

/// The one of `keywords` that `word` spells, in any case.
pub(super) fn keyword(word: &str, keywords: &[&'static str]) -> Option<&'static str> {
    keywords
        .iter()
        .copied()
        .find(|keyword| keyword.eq_ignore_ascii_case(word))
}

pub(super) fn number(word: &str) -> Result<f64, Fault> {
    word.parse().or_else(|_| {
        // Microsoft's C library has its own words for what is not finite.
        let unsigned = word.trim_start_matches(['-', '+']).to_ascii_lowercase();
        let spellings = ["1.#ind", "1.#inf", "1.#qnan", "1.#snan", "nan("];
        if spellings.iter().any(|it| unsigned.starts_with(it)) {
            return Ok(f64::NAN);
        }
        let has_decimal_comma =
            !word.ends_with(',') && word.replace(',', ".").parse::<f64>().is_ok();
        let hint = if has_decimal_comma {
            ": it has a decimal comma, so export the file again with decimal points"
        } else if word.contains([',', ';']) {
            ": separate numbers with spaces, and write decimal points, not commas"
        } else {
            ""
        };
        Err(Fault::malformed(format_args!(
            "{} is not a number{hint}",
            quoted(word)
        )))
    })
}

/// From `least` to `N` numbers, and how many there were. The rest are zero.
pub(super) fn numbers<const N: usize>(
    words: &str,
    least: usize,
) -> Result<([f64; N], usize), Fault> {
    let (mut values, mut count) = ([0.0; N], 0);
    for word in words.split_whitespace() {
        let value = number(word)?;
        if let Some(slot) = values.get_mut(count) {
            *slot = value;
        }
        count += 1;
    }
    if (least..=N).contains(&count) {
        return Ok((values, count));
    }
    let expected = if least == N {
        N.to_string()
    } else {
        format!("{least} to {N}")
    };
    Err(Fault::malformed(format_args!(
        "expected {expected} numbers, but found {count}"
    )))
}

/// The statements of an OBJ or MTL file: lines that are not comments, joined where one ends in `\`.
pub(super) fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let mut lines = lines(text).filter(|(_, line)| !line.starts_with('#'));
    std::iter::from_fn(move || {
        let (number, mut line) = lines.next()?;
        let mut statement = Cow::Borrowed(line);
        while line.ends_with('\\') && !line.contains('#') {
            let joined = statement.to_mut();
            joined.pop();
            let Some((_, next)) = lines.next() else { break };
            joined.extend([" ", next]);
            line = next;
        }
        Some((number, statement))
    })
}

/// Numbers without the comment after them. `1.#INF` is a number, not 1 and a comment.
pub(super) fn data(rest: &str) -> &str {
    let comment = rest
        .match_indices('#')
        .find(|&(at, _)| !rest[..at].ends_with('.'));
    comment.map_or(rest, |(at, _)| &rest[..at])
}

/// A name without the comment after it. `Material #25` and `tile#b.png` are names.
pub(super) fn name(rest: &str) -> &str {
    let comment = rest.match_indices('#').find(|&(at, _)| {
        rest[..at].ends_with(char::is_whitespace)
            && !rest[at + 1..].starts_with(|next: char| next.is_ascii_digit())
    });
    comment.map_or(rest, |(at, _)| &rest[..at]).trim()
}
