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

/// The end of a message about an unknown name: the nearest valid one, or nothing.
pub fn did_you_mean<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    nearest(written, names).map_or_default(|name| format!("; did you mean {name:?}?"))
}

/// As [`did_you_mean`], with all of the names if none is close.
pub(crate) fn hint(written: &str, names: &[&str]) -> String {
    match did_you_mean(written, names.iter().copied()) {
        none if none.is_empty() && !names.is_empty() => {
            format!("; expected one of {}", names.join(", "))
        }
        hint => hint,
    }
}
