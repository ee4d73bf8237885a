//! Edits of a text that know tokens, lines and brackets, but no grammar.

use std::ops::Range;

use crate::random::Random;

const NUMBERS: &str = "0 1 2 3 7 8 -1 16 31 32 33 63 64 65 127 128 255 256 65535 65536 16777215 16777216 2147483647 \
    2147483648 -2147483648 4294967295 4294967296 9223372036854775807 9223372036854775808 -9223372036854775808 \
    18446744073709551615 18446744073709551616 340282366920938463463374607431768211456 0x 0xFFFFFFFFFFFFFFFF 1.5 1e999 00";
const ODD_BYTES: &[u8] = b"\0\t\r\n \"'\\(){}[]<>,.:;=?*+-!#$%@^_|&~/\x80\xc3\xff";

/// More than the nesting limit.
const MANY_TIMES: usize = 2100;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Space,
    Number,
    /// A word, with the sigil that leads it or else 0.
    Word(u8),
    String,
    Sign,
}

fn tokens(text: &[u8]) -> Vec<(Class, Range<usize>)> {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let (mut found, mut start) = (Vec::new(), 0);
    while let Some(&first) = text.get(start) {
        let end_of =
            |goes_on: &dyn Fn(u8) -> bool| start + 1 + text[start + 1..].iter().take_while(|&&b| goes_on(b)).count();
        let (class, end) = match first {
            b'0'..=b'9' => (Class::Number, end_of(&|byte| byte.is_ascii_digit())),
            b'"' => (Class::String, (end_of(&|byte| byte != b'"' && byte != b'\n') + 1).min(text.len())),
            b'%' | b'@' | b'^' | b'!' | b'#' | b'$' | b'.' => (Class::Word(first), end_of(&is_in_word)),
            _ if is_in_word(first) => (Class::Word(0), end_of(&is_in_word)),
            _ if first.is_ascii_whitespace() => (Class::Space, end_of(&|byte| byte.is_ascii_whitespace())),
            _ => (Class::Sign, start + 1),
        };
        if class != Class::Space {
            found.push((class, start..end));
        }
        start = end;
    }
    found
}

/// The part of `text` near `offset`, which is all that one edit looks at.
fn window(text: &[u8], offset: usize, reach: usize) -> Range<usize> {
    line_at(text, offset.saturating_sub(reach)).start..line_at(text, (offset + reach).min(text.len())).end
}

fn line_at(text: &[u8], offset: usize) -> Range<usize> {
    let start = text[..offset].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    start..text[offset..].iter().position(|&byte| byte == b'\n').map_or(text.len(), |length| offset + length + 1)
}

/// The bracket at `start` with all up to its partner.
fn group_at(text: &[u8], start: usize) -> Option<Range<usize>> {
    let close = b")]}>"[b"([{<".iter().position(|&open| open == text[start])?];
    let mut depth = 0;
    let length = text[start..].iter().position(|&byte| {
        depth += i32::from(byte == text[start]) - i32::from(byte == close);
        depth == 0
    })?;
    Some(start..start + length + 1)
}

/// Makes one random edit, which may take material from `donor`.
pub(super) fn mutate(text: &mut Vec<u8>, donor: &[u8], random: &mut Random) {
    let near = window(text, random.below(text.len() + 1), 600);
    let far = &donor[window(donor, random.below(donor.len() + 1), 600)];
    let own = text[near.clone()].to_vec();
    let (range, with) = edit(&own, if random.one_in(3) { far } else { &own }, random).unwrap_or((0..0, far.to_vec()));
    text.splice(near.start + range.start..near.start + range.end, with);
    if random.one_in(200) {
        text.truncate(random.below(text.len() + 1));
    }
}

/// A range of `text`, and what to put there.
fn edit(text: &[u8], donor: &[u8], random: &mut Random) -> Option<(Range<usize>, Vec<u8>)> {
    let (own, given) = (tokens(text), tokens(donor));
    let mut any = |tokens: &[(Class, Range<usize>)], fits: &dyn Fn(Class, u8) -> bool, text: &[u8]| {
        let fitting: Vec<_> = tokens.iter().filter(|(class, range)| fits(*class, text[range.start])).collect();
        (!fitting.is_empty()).then(|| (*random.pick(&fitting)).clone())
    };
    let (class, token) = any(&own, &|_, _| true, text)?;
    let other = any(&given, &|_, _| true, donor)?.1;
    let alike = any(&given, &|found, _| found == class, donor).map_or(other.clone(), |found| found.1);
    let name = any(&own, &|found, _| matches!(found, Class::Word(_)), text);
    let namesake = name.as_ref().and_then(|name| any(&given, &|found, _| found == name.0, donor));
    let number = any(&own, &|found, _| found == Class::Number, text).map(|found| found.1);
    let is_open = |_, first: u8| b"([{<".contains(&first);
    let group = any(&own, &is_open, text).and_then(|open| group_at(text, open.1.start));
    let other_group = any(&given, &is_open, donor).and_then(|open| group_at(donor, open.1.start));
    let (line, other_line) = (line_at(text, token.start), line_at(donor, other.start));
    let run =
        token.start..own.iter().filter(|(_, next)| next.start >= token.start).take(1 + random.below(8)).last()?.1.end;
    let times = if random.one_in(4) { MANY_TIMES } else { 2 };
    Some(match random.below(24) {
        0..=5 => (name?.1, donor[namesake?.1].into()),
        6 | 7 => (token, donor[alike].into()),
        8 => (token, donor[other].into()),
        9 => (token, Vec::new()),
        10 => (token.start..token.start, [&donor[other], b" "].concat()),
        11 | 12 => (number?, random.pick(&NUMBERS.split_whitespace().collect::<Vec<_>>()).as_bytes().into()),
        13 => (run, Vec::new()),
        14 => (run.clone(), text[run].repeat(times)),
        15 | 16 => (line, Vec::new()),
        17 => (line.start..line.start, donor[other_line].into()),
        18 => {
            let next = line_at(text, line.end);
            (
                line.start..next.end.max(line.end),
                [&text[next.start.max(line.end)..next.end.max(line.end)], &text[line]].concat(),
            )
        }
        19 => (group?, donor[other_group?].into()),
        20 => group.map(|group| (group.start + 1..group.end - 1, Vec::new()))?,
        21 => {
            // The group goes inside itself, with the word that leads it: `tuple<tuple<..>>`.
            let group = group?;
            let start =
                own.iter().rfind(|(_, before)| before.end == group.start).map_or(group.start, |lead| lead.1.start);
            let (open, inner, close) =
                (start..group.start + 1, group.start + 1..group.end - 1, group.end - 1..group.end);
            (start..group.end, [text[open].repeat(times), text[inner].into(), text[close].repeat(times)].concat())
        }
        22 => (token.end - 1..token.end, vec![*random.pick(ODD_BYTES)]),
        _ => (token.start..line.end.max(token.end), donor[alike.start..line_at(donor, alike.start).end].into()),
    })
}

/// Makes one random edit of a binary file. Most keep its length, since sections have theirs in front.
pub(super) fn mutate_bytes(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Random) {
    if bytes.is_empty() {
        return;
    }
    let at = random.below(bytes.len());
    match random.below(20) {
        0 => _ = bytes.remove(at),
        1 => bytes.insert(at, random.below(256) as u8),
        2 | 3 => {
            let from = &donor[random.below(donor.len())..];
            for (byte, &new) in bytes[at..].iter_mut().zip(from).take(1 + random.below(8)) {
                *byte = new;
            }
        }
        4 => bytes[at] = *random.pick(&[0, 0x80, 0xFF, 0xFE]),
        5 | 6 => bytes[at] ^= 1 << random.below(8),
        // A number of one byte has its lowest bit set.
        7..12 => bytes[at] = (random.below(24) << 1 | 1) as u8,
        _ => bytes[at] = bytes[at].wrapping_add(*random.pick(&[2, 4, 8, 254, 252])),
    }
}
