//! The one pass over JSON text: check all of it, and note where each collection ends.
//!
//! Most of a review is never read (half of a pod is `managedFields`), so nothing is built here.

/// The API server accepts 10,000 levels, and a review wraps the object in a few more.
pub const MAX_NESTING: usize = 10_016;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem} at line {line}, column {column}")]
pub struct ParseError {
    pub problem: &'static str,
    pub line: usize,
    pub column: usize,
}

/// Valid JSON text with the extent of each collection, in the order in which they open.
pub(crate) struct Scanned {
    pub text: Box<str>,
    pub extents: Vec<Extent>,
    /// With no white space, a part of the text can be written out as it is.
    pub is_compact: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub start: u32,
    pub end: u32,
    /// The index of the first collection that opens after this one has closed.
    pub next: u32,
    pub members: u32,
}

pub(crate) fn scan(text: &str) -> Result<Scanned, ParseError> {
    let body = text.trim_end_matches([' ', '\n', '\r', '\t']);
    let mut scanner = Scanner {
        bytes: body.as_bytes(),
        position: 0,
        // Kubernetes objects have about one collection in every 30 bytes.
        extents: Vec::with_capacity(body.len() / 24),
        open: Vec::new(),
        is_compact: true,
    };
    match scanner.document() {
        Ok(()) => Ok(Scanned {
            text: body.into(),
            extents: scanner.extents,
            is_compact: scanner.is_compact,
        }),
        Err(problem) => {
            let before = &body[..body.floor_char_boundary(scanner.position)];
            let last_line = before.rsplit('\n').next().unwrap_or_default();
            Err(ParseError {
                problem,
                line: before.matches('\n').count() + 1,
                column: last_line.chars().count() + 1,
            })
        }
    }
}

type Checked<T = ()> = Result<T, &'static str>;

struct Scanner<'a> {
    bytes: &'a [u8],
    position: usize,
    extents: Vec<Extent>,
    /// The collections that have not closed yet, and the byte that closes each.
    open: Vec<(u32, u8)>,
    is_compact: bool,
}

impl Scanner<'_> {
    fn document(&mut self) -> Checked {
        if u32::try_from(self.bytes.len()).is_err() {
            return Err("the text is larger than 4 GiB");
        }
        loop {
            match self.token()? {
                b'"' => self.string()?,
                opener @ (b'{' | b'[') => {
                    let closer = if opener == b'{' { b'}' } else { b']' };
                    self.open(closer)?;
                    if self.token()? != closer {
                        self.begin_member(self.extents.len() as u32 - 1, closer)?;
                        continue;
                    }
                }
                b't' => self.word(b"true")?,
                b'f' => self.word(b"false")?,
                b'n' => self.word(b"null")?,
                b'-' | b'0'..=b'9' => self.number()?,
                _ => return Err("expected a value"),
            }
            if !self.advance_to_next_value()? {
                let is_at_end = self.token().is_err();
                return if is_at_end {
                    Ok(())
                } else {
                    Err("more text follows the value")
                };
            }
        }
    }

    /// Closes what ends here. False once the outermost value has ended.
    #[inline]
    fn advance_to_next_value(&mut self) -> Checked<bool> {
        while let Some(&(index, closer)) = self.open.last() {
            let token = self.token()?;
            if token == b',' {
                self.position += 1;
                self.begin_member(index, closer)?;
                return Ok(true);
            }
            if token != closer {
                return Err(if closer == b'}' {
                    "expected , or }"
                } else {
                    "expected , or ]"
                });
            }
            self.position += 1;
            self.open.pop();
            let next = self.extents.len() as u32;
            let extent = &mut self.extents[index as usize];
            (extent.end, extent.next) = (self.position as u32, next);
        }
        Ok(false)
    }

    #[inline]
    fn open(&mut self, closer: u8) -> Checked {
        if self.open.len() == MAX_NESTING {
            return Err("values nest more than 10,000 deep");
        }
        self.open.push((self.extents.len() as u32, closer));
        self.extents.push(Extent {
            start: self.position as u32,
            end: 0,
            next: 0,
            members: 0,
        });
        self.position += 1;
        Ok(())
    }

    /// Counts an item, or an entry, whose key it then passes.
    #[inline(always)]
    fn begin_member(&mut self, collection: u32, closer: u8) -> Checked {
        self.extents[collection as usize].members += 1;
        if closer != b'}' {
            return Ok(());
        }
        if self.token()? != b'"' {
            return Err("expected a key in double quotes");
        }
        self.string()?;
        if self.token()? != b':' {
            return Err("expected :");
        }
        self.position += 1;
        Ok(())
    }

    /// The next byte that is not white space, which stays unconsumed.
    #[inline]
    fn token(&mut self) -> Checked<u8> {
        loop {
            match self.bytes.get(self.position) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.is_compact = false,
                Some(&byte) => return Ok(byte),
                None => return Err("the text ends too early"),
            }
            self.position += 1;
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Checked {
        self.position += 1;
        loop {
            self.position = next_special(self.bytes, self.position);
            match self.bytes[self.position..] {
                [b'"', ..] => {
                    self.position += 1;
                    return Ok(());
                }
                [
                    b'\\',
                    b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't',
                    ..,
                ] => self.position += 2,
                [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) => {
                    self.position += 6
                }
                [b'\\', ..] => return Err("invalid escape"),
                [_, ..] => return Err("a control character in a string has to be escaped"),
                [] => return Err("the text ends inside a string"),
            }
        }
    }

    fn word(&mut self, word: &[u8]) -> Checked {
        if !self.bytes[self.position..].starts_with(word) {
            return Err("expected a value");
        }
        self.position += word.len();
        Ok(())
    }

    fn number(&mut self) -> Checked {
        self.skip_one_of(b"-");
        if !self.skip_one_of(b"0") {
            self.digits()?;
        }
        if self.skip_one_of(b".") {
            self.digits()?;
        }
        if self.skip_one_of(b"eE") {
            self.skip_one_of(b"+-");
            self.digits()?;
        }
        Ok(())
    }

    fn skip_one_of(&mut self, choices: &[u8]) -> bool {
        let is_there = self
            .bytes
            .get(self.position)
            .is_some_and(|byte| choices.contains(byte));
        self.position += usize::from(is_there);
        is_there
    }

    fn digits(&mut self) -> Checked {
        let count = self.bytes[self.position..]
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        self.position += count;
        if count == 0 {
            Err("expected a digit")
        } else {
            Ok(())
        }
    }
}

/// The position of the first quote, backslash or control character from `position` on, or the end.
///
/// It tests eight bytes at a time. Strings here are too short to repay a call into a SIMD search.
#[inline]
pub(crate) fn next_special(bytes: &[u8], mut position: usize) -> usize {
    const EACH: u64 = u64::MAX / 255;
    let below = |word: u64, bound: u64| word.wrapping_sub(EACH * bound) & !word & (EACH * 0x80);
    while let Some(chunk) = bytes[position..].first_chunk() {
        let word = u64::from_le_bytes(*chunk);
        let found =
            below(word, 0x20) | below(word ^ (EACH * 0x22), 1) | below(word ^ (EACH * 0x5c), 1);
        if found != 0 {
            return position + found.trailing_zeros() as usize / 8;
        }
        position += 8;
    }
    position
        + bytes[position..]
            .iter()
            .take_while(|byte| !matches!(byte, b'"' | b'\\' | ..0x20))
            .count()
}
