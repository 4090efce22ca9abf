//! Facts about JSON text that take one pass and build no values.

use crate::scan::next_special;

/// About how many values the text holds, an empty collection counting as two. Memory goes by this
/// more than by length: `0,` takes some fifty times its size once it is read.
pub fn count_values(text: &[u8]) -> usize {
    let starts_value = |token: &&[u8]| matches!(token, [b'{' | b'[' | b',']);
    1 + tokens(text).filter(starts_value).count()
}

/// Whether every parser reads this compact text alike. They differ over a key that is there twice
/// and over half of a surrogate pair. It may be false for harmless text that Go would never write.
pub(crate) fn is_unambiguous(text: &str) -> bool {
    // The keys of the open maps, with an empty one where each map's begin.
    let mut keys: Vec<&[u8]> = Vec::new();
    let mut previous: &[u8] = &[];
    for token in tokens(text.as_bytes()) {
        match token {
            [b'{'] => keys.push(&[]),
            [b':'] if has_escape(previous, |rest| matches!(rest, [b'u' | b'/', ..])) => {
                return false;
            }
            [b':'] => keys.push(previous),
            [b'}'] => {
                let start = keys.iter().rposition(|key| key.is_empty()).unwrap_or(0);
                let own = &mut keys[start..];
                own.sort_unstable_by_key(|key| (key.len(), *key));
                if own.windows(2).any(|pair| pair[0] == pair[1]) {
                    return false;
                }
                keys.truncate(start);
            }
            _ if has_escape(token, |rest| matches!(rest, [b'u', b'd' | b'D', ..])) => return false,
            _ => previous = token,
        }
    }
    true
}

fn has_escape(string: &[u8], is_sought: impl Fn(&[u8]) -> bool) -> bool {
    string.contains(&b'\\') && string.split(|&byte| byte == b'\\').skip(1).any(is_sought)
}

/// Each string with its quotes, and each of `{ } [ , :` outside them. The text may be invalid.
fn tokens(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let is_start = |byte: &u8| matches!(byte, b'"' | b'{' | b'}' | b'[' | b',' | b':');
        rest = &rest[rest.iter().position(is_start)?..];
        let mut end = 0;
        if rest[0] == b'"' {
            end = next_special(rest, 1);
            while *rest.get(end)? == b'\\' {
                end = next_special(rest, rest.len().min(end + 2));
            }
        }
        rest.split_off(..=end)
    })
}
