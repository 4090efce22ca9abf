//! JSON pointers, as RFC 6901 writes them.

/// Appends a key as a JSON pointer spells it.
pub fn push_escaped(key: &str, pointer: &mut String) {
    if key.contains(['~', '/']) {
        pointer.push_str(&key.replace('~', "~0").replace('/', "~1"));
    } else {
        pointer.push_str(key);
    }
}

/// The keys and indices along a pointer.
pub fn tokens(pointer: &str) -> impl Iterator<Item = String> {
    let escaped = pointer.split('/').skip(1);
    escaped.map(|token| token.replace("~1", "/").replace("~0", "~"))
}
