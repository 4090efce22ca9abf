//! Cuts a stream into documents without parsing them: at `---` lines, and after each JSON value.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use serde::de::IgnoredAny;

use super::document::Syntax;
use super::{Location, ManifestError, RawDocument};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The unparsed documents of UTF-8 input, or of UTF-16 that has a byte-order mark.
pub fn split<R: Read>(name: impl AsRef<Path>, reader: R) -> Split<R> {
    let decoded = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader);
    Split {
        reader: Some(BufReader::with_capacity(64 << 10, decoded)),
        line: String::new(),
        taken: 0,
        position: Location {
            file: Arc::from(name.as_ref()),
            line: 0,
            column: 1,
        },
    }
}

pub struct Split<R> {
    /// None once the input has ended or failed.
    reader: Option<BufReader<DecodeReaderBytes<R, Vec<u8>>>>,
    line: String,
    /// How many bytes of `line` have gone into documents. `position` is that of the next one.
    taken: usize,
    position: Location,
}

impl<R: Read> Iterator for Split<R> {
    type Item = Result<RawDocument, ManifestError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_document().transpose()
    }
}

impl<R: Read> Split<R> {
    fn next_document(&mut self) -> Result<Option<RawDocument>, ManifestError> {
        loop {
            if !self.fill_line()? {
                return Ok(None);
            }
            if !self.take_separator()? && !self.rest().trim_ascii().is_empty() {
                break;
            }
            self.taken = self.line.len();
        }
        let start = self.position.clone();
        let mut text = String::new();
        let mut json = self
            .rest()
            .trim_ascii_start()
            .starts_with(['{', '['])
            .then(Brackets::default);
        while self.fill_line()? && !self.at_separator() {
            let Some(end) = json
                .as_mut()
                .and_then(|brackets| brackets.find_end(self.rest()))
            else {
                text.push_str(self.rest());
                self.taken = self.line.len();
                continue;
            };
            let last_part = &self.line[self.taken..][..end];
            text.push_str(last_part);
            self.position.column += last_part.chars().count();
            self.taken += end;
            if serde_json::from_str::<IgnoredAny>(&text).is_ok() {
                return Ok(Some(RawDocument {
                    text,
                    start,
                    syntax: Syntax::Json,
                }));
            }
            // YAML's flow style starts as JSON does.
            json = None;
        }
        Ok(Some(RawDocument {
            text,
            start,
            syntax: Syntax::Yaml,
        }))
    }

    fn rest(&self) -> &str {
        &self.line[self.taken..]
    }

    fn at_separator(&self) -> bool {
        self.position.column == 1 && self.rest().starts_with("---")
    }

    fn take_separator(&mut self) -> Result<bool, ManifestError> {
        if !self.at_separator() {
            return Ok(false);
        }
        let after = self.rest()["---".len()..].trim_ascii();
        let is_alone = after.is_empty() || after.starts_with('#');
        self.taken = self.line.len();
        if is_alone {
            return Ok(true);
        }
        let message = "only a comment may follow `---` on its line".to_owned();
        Err(ManifestError {
            location: self.position.clone(),
            message,
        })
    }

    /// Reads the next line if this one is used up. False at the end of the input.
    fn fill_line(&mut self) -> Result<bool, ManifestError> {
        if self.taken < self.line.len() {
            return Ok(true);
        }
        let mut bytes = std::mem::take(&mut self.line).into_bytes();
        bytes.clear();
        self.taken = 0;
        let Some(reader) = &mut self.reader else {
            return Ok(false);
        };
        let read = reader.read_until(b'\n', &mut bytes);
        if !matches!(read, Ok(1..)) {
            self.reader = None;
            return read
                .map(|_| false)
                .map_err(|error| ManifestError::unreadable(&self.position.file, error));
        }
        if !bytes.ends_with(b"\n") {
            bytes.push(b'\n');
        }
        // Like kubectl, bear with a comment in Latin-1, and with the marks that `cat` carries along.
        self.line = String::from_utf8_lossy_owned(bytes);
        if self.line.starts_with(BYTE_ORDER_MARK) {
            self.taken = BYTE_ORDER_MARK.len_utf8();
        }
        self.position.line += 1;
        self.position.column = 1;
        Ok(true)
    }
}

/// Follows the brackets of a JSON value from line to line.
#[derive(Default)]
struct Brackets {
    depth: usize,
}

impl Brackets {
    /// The offset just past the bracket that closes the value, if it is on this line.
    fn find_end(&mut self, line: &str) -> Option<usize> {
        let mut in_string = false;
        let mut bytes = line.bytes().enumerate();
        while let Some((offset, byte)) = bytes.next() {
            match byte {
                b'"' => in_string = !in_string,
                b'\\' => drop(bytes.next()),
                _ if in_string => {}
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth <= 1 => return Some(offset + 1),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
        }
        None
    }
}
