//! The languages that have an SDK.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum Language {
    Rust,
    #[value(alias = "ts")]
    TypeScript,
    #[value(alias = "js")]
    JavaScript,
    #[value(alias = "py")]
    Python,
    Go,
    C,
}

impl Language {
    /// The file that a project's policy starts in, which also tells the language.
    pub fn source(self) -> &'static str {
        match self {
            Self::Rust => "src/lib.rs",
            Self::TypeScript => "src/policy.ts",
            Self::JavaScript => "src/policy.js",
            Self::Python => "src/policy.py",
            Self::Go => "policy.go",
            Self::C => "src/policy.c",
        }
    }

    /// Its name on the command line, and its folder under `templates/` and `sdk/`.
    pub(crate) fn key(self) -> String {
        self.to_string().to_lowercase()
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}
