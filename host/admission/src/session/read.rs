//! The `read` interface, and CEL, which is a read of the fields that it names.

use wasmit_document::{Draft, Field, Step, Text, Value};

use super::{Origin, Path, Place, Session, budget};
use crate::expression::Scope;
use crate::workload::{CUSTOM_CONTAINERS, known_template_keys};
use crate::{Failure, pod_template_keys};

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Missing,
    Null,
    Boolean(bool),
    Number(Text),
    Text(Text),
    Items(u32),
    Map,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Container {
    pub place: u32,
    pub name: Text,
    pub container_type: ContainerType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContainerType {
    Init,
    Regular,
    Ephemeral,
}

const SPEC: Text = Text::new_static("spec");
const NAME: Text = Text::new_static("name");
const CONTAINER_LISTS: [(Text, ContainerType); 3] = [
    (Text::new_static("initContainers"), ContainerType::Init),
    (Text::new_static("containers"), ContainerType::Regular),
    (
        Text::new_static("ephemeralContainers"),
        ContainerType::Ephemeral,
    ),
];

/// One of the draft's ways to read, which differ in what the run then depends on.
type Reading = for<'a> fn(&'a mut Draft, &Field, &[Step]) -> Option<&'a Value>;

impl Session {
    pub fn get(&mut self, path: &Path) -> Result<Option<String>, Failure> {
        let value = self.look(path, Draft::read)?;
        // Every run reads the settings, whose text the host wrote itself and so need not check.
        let known = value
            .as_ref()
            .and_then(Value::source_text)
            .filter(|_| path.origin == Origin::Settings);
        let json = known
            .map(str::to_owned)
            .or_else(|| Some(value.as_ref()?.to_json()));
        self.budget
            .count_output(json.as_ref().map_or(0, String::len))?;
        Ok(json)
    }

    pub fn peek(&mut self, path: &Path) -> Result<Node, Failure> {
        Ok(match self.look(path, Draft::peek)? {
            None => Node::Missing,
            Some(Value::Null) => Node::Null,
            Some(Value::Bool(flag)) => Node::Boolean(flag),
            Some(Value::Number(digits)) => self
                .budget
                .count_output(digits.len())
                .map(|()| Node::Number(digits))?,
            Some(Value::String(text)) => self
                .budget
                .count_output(text.len())
                .map(|()| Node::Text(text))?,
            Some(Value::List(list)) => Node::Items(list.len() as u32),
            Some(Value::Map(_)) => Node::Map,
        })
    }

    pub fn keys(&mut self, path: &Path) -> Result<Vec<String>, Failure> {
        let Some(Value::Map(map)) = self.look(path, Draft::members)? else {
            return Ok(Vec::new());
        };
        self.budget.count_output(
            map.iter()
                .map(|(key, _)| key.len() + size_of::<String>())
                .sum(),
        )?;
        Ok(map.iter().map(|(key, _)| key.to_string()).collect())
    }

    pub fn pod_template(&mut self, of: Origin) -> Result<Option<u32>, Failure> {
        Ok(self.template(of)?.map(|template| self.hand_out(template)))
    }

    pub fn pod_spec(&mut self, of: Origin) -> Result<Option<u32>, Failure> {
        Ok(self
            .template(of)?
            .map(|template| self.hand_out(template.child(SPEC))))
    }

    pub fn containers(&mut self, of: Origin) -> Result<Vec<Container>, Failure> {
        let Some(spec) = self.template(of)?.map(|template| template.child(SPEC)) else {
            return Ok(Vec::new());
        };
        let mut containers = Vec::new();
        for (key, container_type) in CONTAINER_LISTS {
            for place in self.items(spec.child(key)) {
                let name = self.look_from(place.child(NAME), &[], Draft::read);
                let name = name
                    .as_ref()
                    .and_then(Value::as_text)
                    .cloned()
                    .unwrap_or_default();
                containers.push(Container {
                    place: self.hand_out(place),
                    name,
                    container_type,
                });
            }
        }
        Ok(containers)
    }

    pub fn evaluate(
        &mut self,
        expression: &str,
        variables: &str,
    ) -> Result<Result<String, String>, Failure> {
        self.count_call()?;
        // Variables are usually parts of the object that were read a moment ago, and are not kept.
        self.budget.count_output(variables.len())?;
        let Some(expression) = self.policy.expressions.get(expression) else {
            return Ok(Err(
                "only an expression from a setting with \"format\": \"cel\" can be evaluated"
                    .to_owned(),
            ));
        };
        budget::check_variables(variables)?;
        let Ok(Value::Map(variables)) = Value::parse(variables) else {
            return Ok(Err("the variables have to be a JSON map".to_owned()));
        };
        expression.record_reads(&mut self.draft);
        let (surroundings, object) = (&*self.surroundings, self.draft.unrecorded());
        let result = expression.evaluate(&Scope {
            surroundings,
            object,
            variables: Some(&variables),
            deadline: self.deadline,
        })?;
        let result = result.map(|value| value.to_json());
        self.budget
            .count_output(result.as_ref().map_or(0, String::len))?;
        Ok(result)
    }

    fn look(&mut self, path: &Path, reading: Reading) -> Result<Option<Value>, Failure> {
        let start = self.begin(path.origin, &path.steps)?;
        Ok(self.look_from(start, &path.steps, reading))
    }

    fn look_from(&mut self, start: Place, steps: &[Step], reading: Reading) -> Option<Value> {
        match start {
            Place::Object(field) => reading(&mut self.draft, &field, steps).cloned(),
            Place::Fixed(value) => Step::follow(&value?, steps).cloned(),
        }
    }

    fn template(&mut self, of: Origin) -> Result<Option<Place>, Failure> {
        let start = self.begin(of, &[])?;
        let object = match &start {
            Place::Object(field) => field.get(self.draft.unrecorded()),
            Place::Fixed(value) => value.as_ref(),
        };
        if let Some(keys) = object.and_then(known_template_keys) {
            return Ok(Some(start.descend(keys)));
        }
        let keys = object.and_then(pod_template_keys);
        self.look_from(start.descend(CUSTOM_CONTAINERS), &[], Draft::peek);
        Ok(keys.map(|keys| start.descend(keys)))
    }

    fn items(&mut self, list: Place) -> Vec<Place> {
        match list {
            Place::Object(field) => self
                .draft
                .items(&field)
                .into_iter()
                .map(Place::Object)
                .collect(),
            Place::Fixed(Some(Value::List(list))) => list
                .iter()
                .map(|item| Place::Fixed(Some(item.clone())))
                .collect(),
            Place::Fixed(_) => Vec::new(),
        }
    }
}

impl Place {
    fn child(&self, key: Text) -> Self {
        match self {
            Self::Object(field) => Self::Object(field.child(key)),
            Self::Fixed(value) => {
                Self::Fixed(value.as_ref().and_then(|value| value.get(&key)).cloned())
            }
        }
    }

    fn descend(&self, keys: &[&str]) -> Self {
        keys.iter()
            .fold(self.clone(), |place, &key| place.child(key.into()))
    }
}
