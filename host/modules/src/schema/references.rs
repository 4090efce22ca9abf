//! Bounds the cost of a schema. It comes from a module, and a few `$ref`s can make validation take
//! exponential time or overflow the stack.

use serde_json::Value;

const MAX_NODES: usize = 200_000;
const MAX_DEPTH: usize = 128;

/// Refuses a schema that would be too large with every reference written out, cycles aside.
pub(super) fn check(schema: &Value) -> Result<(), String> {
    Expansion {
        root: schema,
        followed: Vec::new(),
        nodes: 0,
    }
    .visit(schema, 0)
}

struct Expansion<'a> {
    root: &'a Value,
    /// The references that led to the current node.
    followed: Vec<&'a str>,
    nodes: usize,
}

impl<'a> Expansion<'a> {
    fn visit(&mut self, node: &'a Value, depth: usize) -> Result<(), String> {
        self.nodes += 1;
        if self.nodes > MAX_NODES || depth > MAX_DEPTH {
            return Err(format!(
                "with its references written out it has over {MAX_NODES} values or {MAX_DEPTH} levels"
            ));
        }
        for item in node.as_array().into_iter().flatten() {
            self.visit(item, depth + 1)?;
        }
        for (key, value) in node.as_object().into_iter().flatten() {
            match (key.as_str(), value.as_str()) {
                ("$ref", Some(reference)) => self.follow(reference, depth + 1)?,
                // These would send references where this walk does not look.
                ("$dynamicRef" | "$recursiveRef", Some(_)) => {
                    return Err(format!("{key} is not supported"));
                }
                ("$id" | "id", Some(_))
                    if !std::ptr::eq(node, self.root) && (key == "$id" || self.is_draft_4()) =>
                {
                    return Err("only its root may have an $id".to_owned());
                }
                _ => self.visit(value, depth + 1)?,
            }
        }
        Ok(())
    }

    fn is_draft_4(&self) -> bool {
        self.root["$schema"]
            .as_str()
            .is_some_and(|draft| draft.contains("draft-04"))
    }

    fn follow(&mut self, reference: &'a str, depth: usize) -> Result<(), String> {
        if self.followed.contains(&reference) {
            return Ok(());
        }
        let pointer = reference
            .strip_prefix('#')
            .filter(|pointer| !pointer.contains('%'));
        let target = pointer.and_then(|pointer| self.root.pointer(pointer));
        let target = target.ok_or_else(|| {
            format!("the $ref {reference:?} does not point into it, as \"#/$defs/name\" would")
        })?;
        self.followed.push(reference);
        self.visit(target, depth)?;
        self.followed.pop();
        Ok(())
    }
}
