//! Which fields of a variable a CEL expression can see.

/// The fields after each mention of a variable: `object.spec.ports.size() > 0` gives
/// `[["spec", "ports"]]` for `object`. It may name more than the expression reads, never less.
pub fn find<'a>(expression: &'a str, variable: &str) -> Vec<Vec<&'a str>> {
    let mentions = expression.match_indices(variable).filter_map(|(start, _)| {
        let rest = &expression[start + variable.len()..];
        let before = &expression[..start];
        let is_field = before
            .trim_suffix('?')
            .strip_suffix('.')
            .is_some_and(|owner| {
                owner.ends_with(|last| is_word(last) || last == ']' || last == ')')
            });
        (!is_field && !before.ends_with(is_word) && !rest.starts_with(is_word))
            .then(|| fields(rest))
    });
    mentions.collect()
}

pub fn mentions(expression: &str, variable: &str) -> bool {
    !find(expression, variable).is_empty()
}

fn fields(mut rest: &str) -> Vec<&str> {
    let mut fields = Vec::new();
    while let Some(after_dot) = rest.strip_prefix('.') {
        let after_dot = after_dot.trim_prefix('?');
        rest = after_dot.trim_start_matches(is_word);
        let field = &after_dot[..after_dot.len() - rest.len()];
        // `__` marks an escaped name, such as `__namespace__`.
        if field.is_empty() || field.contains("__") || rest.trim_start().starts_with('(') {
            break;
        }
        fields.push(field);
    }
    fields
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
