//! Patterns for image references.

use wasmit_sdk::prelude::*;

use crate::glob;

const DOCKER_HUB: &str = "docker.io";

/// A registry, a repository or a prefix of repositories, with an optional tag or digest. It is
/// compared part by part, and `*` stays within a part.
#[derive(Deserialize, JsonSchema)]
#[serde(from = "String")]
pub struct ImagePattern {
    text: String,
    registry: String,
    parts: Vec<String>,
    tag: Option<String>,
    digest: Option<String>,
}

/// How a pattern matched an image.
pub struct Match<'a> {
    /// The parts of the repository that the pattern did not name.
    pub rest: Vec<&'a str>,
    /// Greater for a pattern that names more of the image, then for one with no wildcard.
    pub precision: (usize, bool),
}

impl From<String> for ImagePattern {
    fn from(text: String) -> Self {
        let (name, digest) = split(&text, '@');
        let (registry, path) = match name.split_once('/') {
            Some((host, path)) if is_host(host) || host.contains(':') => (host, path.to_owned()),
            Some(_) => (DOCKER_HUB, name.to_owned()),
            None if is_host(split(name, ':').0) => (name, String::new()),
            None => (DOCKER_HUB, format!("library/{name}")),
        };
        let (path, tag) = split(&path, ':');
        Self {
            registry: match registry {
                "index.docker.io" => DOCKER_HUB.into(),
                _ => registry.to_ascii_lowercase(),
            },
            parts: path.split_terminator('/').map(Into::into).collect(),
            tag: tag.map(Into::into),
            digest: digest.map(Into::into),
            text,
        }
    }
}

impl ImagePattern {
    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether it spells out its registry, and has no tag or digest.
    pub fn is_full_name(&self) -> bool {
        self.text
            .trim_end_matches('/')
            .eq_ignore_ascii_case(&self.name())
    }

    /// Refuses a pattern that no image could match.
    pub fn check(&self) -> Result<()> {
        let example = format!("{}/x", self.name().replace(['*', '?'], "0"));
        if self.text.is_empty() || Image::parse(&example).is_none() {
            let text = &self.text;
            return Err(format!(
                "{text:?} is not a registry or repository, such as registry.example.com/team"
            )
            .into());
        }
        Ok(())
    }

    /// The registry and repository in full, with no tag or digest.
    pub fn name(&self) -> String {
        let parts = std::iter::once(&self.registry).chain(&self.parts);
        parts.map(String::as_str).collect::<Vec<_>>().join("/")
    }

    pub fn any_matches(patterns: &[Self], image: &Image) -> bool {
        patterns.iter().any(|pattern| pattern.find(image).is_some())
    }

    pub fn find<'a>(&self, image: &'a Image) -> Option<Match<'a>> {
        let fits = |pattern: &Option<String>, value: Option<&str>| match pattern {
            Some(pattern) => value.is_some_and(|value| glob(pattern, value)),
            None => true,
        };
        let implied_tag = image.digest.is_none().then_some("latest");
        if !glob(&self.registry, &image.registry.to_ascii_lowercase())
            || !fits(&self.tag, image.tag.as_deref().or(implied_tag))
            || !fits(&self.digest, image.digest.as_deref())
        {
            return None;
        }
        let rest = self.strip(&image.repository).or_else(|| {
            // `docker.io/nginx` is also how people write `docker.io/library/nginx`.
            let official = image.repository.strip_prefix("library/")?;
            (image.registry == DOCKER_HUB).then(|| self.strip(official))?
        })?;
        let named = image.repository.split('/').count() - rest.len();
        Some(Match {
            rest,
            precision: (named, !self.text.contains(['*', '?'])),
        })
    }

    fn strip<'a>(&self, repository: &'a str) -> Option<Vec<&'a str>> {
        let mut parts = repository.split('/');
        let mut patterns = self.parts.iter();
        let is_prefix =
            patterns.all(|pattern| parts.next().is_some_and(|part| glob(pattern, part)));
        is_prefix.then(|| parts.collect())
    }
}

fn split(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator)
        .map_or((text, None), |(head, tail)| (head, Some(tail)))
}

fn is_host(name: &str) -> bool {
    name.contains('.') || name == "localhost" || name == "*"
}

/// Each volume that mounts an image, with the path of its reference.
pub fn image_volumes(object: &Object) -> impl Iterator<Item = (Path, Path)> + use<> {
    let volumes = object
        .pod_spec()
        .into_iter()
        .flat_map(|spec| spec.key("volumes").items());
    volumes.filter_map(|volume| {
        let reference = volume.at(["image", "reference"]);
        reference.is_set().then_some((volume, reference))
    })
}
