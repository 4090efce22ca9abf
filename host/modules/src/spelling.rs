//! Hints for misspelt names.

/// The name that `written` most likely stands for, if any is close.
pub fn nearest<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written = written.to_lowercase();
    let distances = names.into_iter().filter_map(|name| {
        let known = name.to_lowercase();
        let distance = strsim::osa_distance(&written, &known);
        let is_part = known.len().min(written.len()) >= 4
            && (known.contains(&written) || written.contains(&known));
        (is_part || distance <= (known.len() / 3).max(1)).then_some((distance, name))
    });
    distances.min().map(|(_, name)| name)
}

/// The end of a message about an unknown name: the nearest valid one, or else all of them.
pub(crate) fn hint(written: &str, names: &[&str]) -> String {
    match nearest(written, names.iter().copied()) {
        Some(name) => format!("; did you mean {name:?}?"),
        None if names.is_empty() => String::new(),
        None => format!("; expected one of {}", names.join(", ")),
    }
}
