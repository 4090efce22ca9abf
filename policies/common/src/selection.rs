//! The settings that choose among a pod's containers.

use wasmit_sdk::prelude::*;

use crate::{ImagePattern, matches_any};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    /// Only containers of these types. All types if empty.
    #[serde(default)]
    types: Vec<Type>,
    /// Only containers with these names; `*` is a wildcard. All names if empty.
    #[serde(default)]
    names: Vec<String>,
    /// Not containers with these names; `*` is a wildcard.
    #[serde(default)]
    exclude_names: Vec<String>,
    /// Only containers with images from these registries or repositories. All images if empty.
    #[serde(default)]
    images: Vec<ImagePattern>,
    /// Not containers with images from these registries or repositories.
    #[serde(default)]
    exclude_images: Vec<ImagePattern>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Type {
    Init,
    Regular,
    Ephemeral,
}

impl Selection {
    pub fn check(&self) -> Result<()> {
        self.images
            .iter()
            .chain(&self.exclude_images)
            .try_for_each(ImagePattern::check)
    }

    /// The chosen containers. Their images are read only if the choice depends on them.
    pub fn containers(&self, object: &Object) -> Vec<Container> {
        let mut containers = object.containers();
        containers.retain(|container| {
            self.includes(container.container_type)
                && (self.names.is_empty() || matches_any(&self.names, &container.name))
                && !matches_any(&self.exclude_names, &container.name)
                && self.includes_image_of(container)
        });
        containers
    }

    pub fn includes(&self, container_type: ContainerType) -> bool {
        self.types.is_empty()
            || self.types.contains(&match container_type {
                ContainerType::Init => Type::Init,
                ContainerType::Regular => Type::Regular,
                ContainerType::Ephemeral => Type::Ephemeral,
            })
    }

    /// Whether it chooses every container of every pod.
    pub fn is_everything(&self) -> bool {
        self.types.is_empty()
            && self.names.is_empty()
            && self.exclude_names.is_empty()
            && !self.goes_by_image()
    }

    fn goes_by_image(&self) -> bool {
        !self.images.is_empty() || !self.exclude_images.is_empty()
    }

    fn includes_image_of(&self, container: &Container) -> bool {
        if !self.goes_by_image() {
            return true;
        }
        let image = container
            .key("image")
            .text()
            .and_then(|text| Image::parse(&text));
        let is_among = |patterns| {
            image
                .as_ref()
                .is_some_and(|image| ImagePattern::any_matches(patterns, image))
        };
        (self.images.is_empty() || is_among(&self.images)) && !is_among(&self.exclude_images)
    }
}
