//! `builtin:set`: one field, from a CEL expression.

use builtin_common::{Fields, Pointer, Target, accepts, references};
use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Set {
    /// What `path` and `forEach` start from: the object, or the pod template of any workload.
    #[serde(default)]
    target: Target,
    /// A JSON pointer to the field; with `forEach`, from each item. In a key, write / as ~1.
    path: Pointer,
    /// The value, in CEL. It sees object, oldObject, request, namespaceObject and, with
    /// `forEach`, item. `null` leaves the field alone.
    value: Cel,
    /// A condition in CEL, with the same variables. The field is set only where it is true.
    when: Option<Cel>,
    /// `containers` for every container of the pod, or a JSON pointer to a list.
    for_each: Option<Items>,
    /// Whether the value is only a default.
    #[serde(default)]
    if_unset: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "String")]
enum Items {
    Containers,
    List(Pointer),
}

impl TryFrom<String> for Items {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.as_str() {
            "containers" => Ok(Self::Containers),
            _ => text
                .try_into()
                .map(Self::List)
                .map_err(|error| format!("forEach is not `containers`, and {error}")),
        }
    }
}

impl Policy for Set {
    const RULES: &[Rule] = &[Rule::NEW_PODS];

    fn rules(&self) -> Vec<Rule> {
        match self.for_each {
            Some(Items::Containers) => vec![Rule::NEW_PODS, Rule::DEBUG_CONTAINERS],
            _ => Self::RULES.to_vec(),
        }
    }

    fn check(&self) -> Result<()> {
        match self.path.tokens() {
            [] if !matches!(self.for_each, Some(Items::List(_))) => {
                Err("path is empty: name a field".into())
            }
            tokens if tokens.iter().any(|token| token == "-") => {
                Err("path cannot append with `-`: add to a list with builtin:patch".into())
            }
            _ => Ok(()),
        }
    }

    fn mutate(&self) -> Result<Verdict> {
        let Some(root) = self.target.find(&object()) else {
            return Ok(Verdict::Allow);
        };
        let items: Vec<Path> = match &self.for_each {
            None => return self.set(&root, &Fields::default()).map(|()| Verdict::Allow),
            Some(Items::List(list)) => list.resolve(&root).items().collect(),
            Some(Items::Containers) => {
                let field = self.path.tokens().first().map_or("", String::as_str);
                let containers = object().containers();
                let fitting = containers
                    .iter()
                    .filter(|container| accepts::field(container, field));
                fitting.map(|container| Path::clone(container)).collect()
            }
        };
        let seen = self.seen_of_item();
        for item in items {
            let mut variables = Fields::default();
            variables.insert("item", read_item(&item, &seen)?);
            self.set(&item, &variables)?;
        }
        Ok(Verdict::Allow)
    }
}

impl Set {
    fn set(&self, root: &Path, variables: &Fields) -> Result<()> {
        if let Some(when) = &self.when
            && !when
                .evaluate::<bool>(variables)
                .map_err(|error| format!("when: {error}"))?
        {
            return Ok(());
        }
        let value: Option<Json> = self
            .value
            .evaluate(variables)
            .map_err(|error| format!("value: {error}"))?;
        match value {
            None => Ok(()),
            Some(value) if self.if_unset => self.path.resolve(root).set_if_unset(&value),
            Some(value) => self.path.resolve(root).set(&value),
        }
    }

    fn seen_of_item(&self) -> Vec<Vec<&str>> {
        let expressions = std::iter::once(&self.value).chain(&self.when);
        expressions
            .flat_map(|expression| references::find(expression.as_str(), "item"))
            .collect()
    }
}

/// Only the fields that the expressions name, so that a change to another causes no rerun.
fn read_item(item: &Path, seen: &[Vec<&str>]) -> Result<Json> {
    if seen.iter().any(Vec::is_empty) {
        return Json::new(&item.get::<Json>()?);
    }
    let mut fields = Fields::default();
    for chain in seen {
        if let Some(value) = item.key(chain[0]).get()? {
            fields.insert(chain[0], value);
        }
    }
    Json::new(&fields)
}

export!(Set: mutate);
