//! The functions that a policy imports. Each converts its arguments and asks the session.

use wasmit_admission::{ContainerType, Edit, Failure, Image, Node, Origin, Path, Verdict};
use wasmit_document::{Quantity, Step};
use wasmtime::Result;

pub(crate) use self::bindings::wasmit::policy::types;
use self::bindings::wasmit::policy::{cluster, edit, library, read, report};
pub(crate) use self::bindings::{Policy, PolicyPre};
use crate::guest::Guest;

mod bindings {
    wasmtime::component::bindgen!({
        world: "policy",
        imports: { default: trappable },
        exports: { default: async },
    });
}

impl Guest {
    pub(crate) fn verdict(&mut self, verdict: types::Verdict) -> Result<Verdict, Failure> {
        let types::Verdict::Deny(denial) = verdict else {
            return Ok(Verdict::Allow);
        };
        let fields: Vec<_> = denial
            .fields
            .into_iter()
            .map(|field| self.path(field))
            .collect::<Result<_, _>>()?;
        self.session()?.deny(&denial.message, &fields)
    }

    fn path(&mut self, path: types::Path) -> Result<Path, Failure> {
        let session = self.session()?;
        let steps = path.steps.into_iter().map(|step| match step {
            types::Step::Key(key) => Ok(Step::Key(key.into())),
            types::Step::Index(index) => Ok(Step::Index(index as usize)),
            types::Step::Item(fields) => session.item_step(&fields),
        });
        Ok(Path {
            origin: origin(path.origin),
            steps: steps.collect::<Result<_, _>>()?,
        })
    }

    fn edit(&mut self, at: types::Path, edit: Edit<'_>) -> Result<Result<(), String>> {
        let path = self.path(at)?;
        if let Some(bytes) = edit.large_memory() {
            self.cover_host_memory(bytes)?;
        }
        Ok(self.session()?.edit(&path, edit)?)
    }
}

fn origin(origin: types::Origin) -> Origin {
    match origin {
        types::Origin::Object => Origin::Object,
        types::Origin::OldObject => Origin::OldObject,
        types::Origin::Request => Origin::Request,
        types::Origin::NamespaceObject => Origin::Namespace,
        types::Origin::Settings => Origin::Settings,
        types::Origin::Place(place) => Origin::Place(place),
    }
}

impl types::Host for Guest {}

impl read::Host for Guest {
    fn get(&mut self, at: types::Path) -> Result<Option<String>> {
        let path = self.path(at)?;
        Ok(self.session()?.get(&path)?)
    }

    fn peek(&mut self, at: types::Path) -> Result<read::Node> {
        let path = self.path(at)?;
        Ok(match self.session()?.peek(&path)? {
            Node::Missing => read::Node::Missing,
            Node::Null => read::Node::Null,
            Node::Boolean(boolean) => read::Node::Boolean(boolean),
            Node::Number(digits) => read::Node::Number(digits.as_str().to_owned()),
            Node::Text(text) => read::Node::Text(text.as_str().to_owned()),
            Node::Items(length) => read::Node::Items(length),
            Node::Map => read::Node::Map,
        })
    }

    fn keys(&mut self, at: types::Path) -> Result<Vec<String>> {
        let path = self.path(at)?;
        Ok(self.session()?.keys(&path)?)
    }

    fn pod_template(&mut self, of: types::Origin) -> Result<Option<u32>> {
        Ok(self.session()?.pod_template(origin(of))?)
    }

    fn pod_spec(&mut self, of: types::Origin) -> Result<Option<u32>> {
        Ok(self.session()?.pod_spec(origin(of))?)
    }

    fn containers(&mut self, of: types::Origin) -> Result<Vec<read::Container>> {
        let containers = self
            .session()?
            .containers(origin(of))?
            .into_iter()
            .map(|container| read::Container {
                place: container.place,
                name: container.name.as_str().to_owned(),
                container_type: match container.container_type {
                    ContainerType::Init => read::ContainerType::Init,
                    ContainerType::Regular => read::ContainerType::Regular,
                    ContainerType::Ephemeral => read::ContainerType::Ephemeral,
                },
            });
        Ok(containers.collect())
    }
}

impl edit::Host for Guest {
    fn set(&mut self, at: types::Path, value: String) -> Result<Result<(), String>> {
        self.edit(at, Edit::Set(&value))
    }

    fn set_if_unset(&mut self, at: types::Path, value: String) -> Result<Result<(), String>> {
        self.edit(at, Edit::SetIfUnset(&value))
    }

    fn remove(&mut self, at: types::Path) -> Result<Result<(), String>> {
        self.edit(at, Edit::Remove)
    }

    fn insert(&mut self, at: types::Path, index: u32, value: String) -> Result<Result<(), String>> {
        self.edit(at, Edit::Insert(index, &value))
    }

    fn append(&mut self, at: types::Path, value: String) -> Result<Result<(), String>> {
        self.edit(at, Edit::Append(&value))
    }

    fn merge(&mut self, at: types::Path, value: String) -> Result<Result<(), String>> {
        self.edit(at, Edit::Merge(&value))
    }

    fn merge_if_unset(&mut self, at: types::Path, value: String) -> Result<Result<(), String>> {
        self.edit(at, Edit::MergeIfUnset(&value))
    }

    fn json_patch(&mut self, at: types::Path, operations: String) -> Result<Result<(), String>> {
        self.edit(at, Edit::JsonPatch(&operations))
    }

    fn apply_difference(
        &mut self,
        at: types::Path,
        before: String,
        after: String,
    ) -> Result<Result<(), String>> {
        self.edit(
            at,
            Edit::Difference {
                before: &before,
                after: &after,
            },
        )
    }
}

impl cluster::Host for Guest {
    fn find(
        &mut self,
        group: String,
        resource: String,
        namespace: Option<String>,
        name: String,
    ) -> Result<Result<Option<u32>, String>> {
        Ok(self
            .session()?
            .find(&group, &resource, namespace.as_deref(), &name)?)
    }

    fn find_all(
        &mut self,
        group: String,
        resource: String,
        namespace: Option<String>,
    ) -> Result<Result<Vec<u32>, String>> {
        Ok(self
            .session()?
            .find_all(&group, &resource, namespace.as_deref())?)
    }
}

impl library::Host for Guest {
    fn parse_image(&mut self, reference: String) -> Result<Option<library::Image>> {
        let image = Image::parse(&reference);
        Ok(image.map(
            |Image {
                 registry,
                 repository,
                 tag,
                 digest,
             }| library::Image {
                registry,
                repository,
                tag,
                digest,
            },
        ))
    }

    fn quantity_value(&mut self, quantity: String) -> Result<Option<f64>> {
        Ok(Quantity::parse(&quantity).map(|quantity| quantity.to_f64()))
    }

    fn compare_quantities(&mut self, left: String, right: String) -> Result<Option<i8>> {
        Ok(Quantity::parse(&left)
            .zip(Quantity::parse(&right))
            .map(|(left, right)| left.cmp(&right) as i8))
    }

    fn evaluate(
        &mut self,
        expression: String,
        variables: String,
    ) -> Result<Result<String, String>> {
        Ok(self.session()?.evaluate(&expression, &variables)?)
    }
}

impl report::Host for Guest {
    fn warn(&mut self, message: String) -> Result<()> {
        if let Some(session) = &mut self.session {
            session.warn(&message);
        }
        Ok(())
    }

    fn log(&mut self, message: String) -> Result<()> {
        let output = self.output();
        output.append(message.as_bytes())?;
        Ok(output.append(b"\n")?)
    }
}
