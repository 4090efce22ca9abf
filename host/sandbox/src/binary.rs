//! The bytes of a module, their digest, and what they are if they are not a policy.

use std::borrow::Cow;
use std::fmt;

use sha2::{Digest as _, Sha256};
use wasmparser::{Encoding, Parser, Payload};
use wasmtime::Engine;

use crate::ModuleError;
use crate::sandbox::blocking;

const EXPORTS: [&str; 3] = ["describe", "mutate", "validate"];
const SHOWN_EXPORTS: usize = 5;

pub struct Binary {
    bytes: Cow<'static, [u8]>,
    digest: Digest,
}

/// SHA-256, shown in hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest([u8; 32]);

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&hex::encode(self.0))
    }
}

impl Binary {
    /// Hashes on another thread, since a module may have tens of megabytes.
    pub async fn new(bytes: Cow<'static, [u8]>) -> Self {
        blocking(|| Self {
            digest: Digest(Sha256::digest(&bytes).into()),
            bytes,
        })
        .await
    }

    /// A module inside this program, whose SHA-256 was taken when it was built.
    pub fn embedded(bytes: &'static [u8], sha256: [u8; 32]) -> Self {
        Self {
            bytes: bytes.into(),
            digest: Digest(sha256),
        }
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Refuses, without compiling, what is plainly not a policy.
    pub(crate) fn check(&self) -> Result<(), ModuleError> {
        if !self.bytes.starts_with(b"\0asm") {
            return Err(ModuleError::NotAPolicy(format!(
                "the module is {}",
                other_format(&self.bytes)
            )));
        }
        let (encoding, exports) =
            outline(&self.bytes).map_err(|error| ModuleError::Invalid(error.to_string()))?;
        let message = match encoding {
            Encoding::Module if exports.contains(&"__guest_call") => {
                "the module is a waPC module, as Kubewarden runs: port it to a wasmit SDK (see `wasmit new`)".to_owned()
            }
            Encoding::Module if exports.contains(&"opa_eval_ctx_new") => {
                "the module is Rego compiled by OPA: port it to builtin:cel or a wasmit SDK".to_owned()
            }
            Encoding::Module => "the module is a core WebAssembly module, not a component: \
                                 build it with `wasmit build`, or for the target wasm32-wasip2"
                .to_owned(),
            Encoding::Component if EXPORTS.iter().all(|name| exports.contains(name)) => return Ok(()),
            Encoding::Component => format!(
                "the module is a component for another interface: it exports {}, and a policy exports {}",
                if exports.is_empty() { "nothing".to_owned() } else { exports[..exports.len().min(SHOWN_EXPORTS)].join(", ") },
                EXPORTS.join(", "),
            ),
        };
        Err(ModuleError::NotAPolicy(message))
    }
}

fn other_format(bytes: &[u8]) -> &'static str {
    match bytes.trim_ascii_start() {
        _ if Engine::detect_precompiled(bytes).is_some() => {
            "precompiled native code, which no sandbox can hold: give the .wasm file that it was made from"
        }
        [] => "an empty file",
        [0x7f, b'E', b'L', b'F', ..] | [0xcf, 0xfa, 0xed, 0xfe, ..] | [b'M', b'Z', ..] => {
            "a native program, not WebAssembly"
        }
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => "a compressed archive, not WebAssembly",
        [b'(', ..] | [b';', b';', ..] => "WebAssembly text: convert it with `wasm-tools parse`",
        text if text.starts_with(b"version https://git-lfs") => {
            "a Git LFS pointer: run `git lfs pull`"
        }
        text if str::from_utf8(text).is_ok() => "a text file, not WebAssembly",
        _ => "not WebAssembly",
    }
}

/// The kind of the outermost module or component, and the names that it exports.
fn outline(bytes: &[u8]) -> wasmparser::Result<(Encoding, Vec<&str>)> {
    let (mut outermost, mut exports, mut depth) = (Encoding::Module, Vec::new(), 0);
    for payload in Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::Version { encoding, .. } => {
                if depth == 0 {
                    outermost = encoding;
                }
                depth += 1;
            }
            Payload::End(_) => depth -= 1,
            Payload::ExportSection(section) if depth == 1 => {
                for export in section {
                    exports.push(export?.name);
                }
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    Ok((outermost, exports))
}
