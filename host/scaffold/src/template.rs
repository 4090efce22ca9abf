//! The files of a new project, which `build.rs` embeds.

use crate::Language;

include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// Stands for the project's name in a template.
const NAME: &str = "policy-name";

/// Each file's path in the project, and its text.
pub(crate) fn files(language: Language, name: &str) -> Vec<(String, String)> {
    let key = language.key();
    let own = within(TEMPLATES, "common").chain(within(TEMPLATES, &key));
    let own = own.map(|(path, text)| (path.to_owned(), text.replace(NAME, name)));
    let sdk = within(SDKS, &key).map(|(path, text)| (format!("sdk/{path}"), text.to_owned()));
    own.chain(sdk).collect()
}

fn within<'a>(
    files: &'a [(&str, &str)],
    folder: &'a str,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    files.iter().filter_map(move |(path, text)| {
        Some((path.strip_prefix(folder)?.strip_prefix('/')?, *text))
    })
}
