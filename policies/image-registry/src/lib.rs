//! `builtin:image-registry`: sends image pulls to another registry.

use builtin_common::{ImagePattern, image_volumes, matches_any};
use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ImageRegistry {
    /// What moves where. The `from` that names most of an image applies.
    #[schemars(length(min = 1))]
    rewrites: Vec<Rewrite>,
    /// Registries and repositories whose images stay as they are.
    #[serde(default)]
    exclude_images: Vec<ImagePattern>,
    /// Names of containers whose images stay as they are; `*` is a wildcard.
    #[serde(default)]
    exclude_names: Vec<String>,
    /// A Secret to add to imagePullSecrets when the pod pulls from a `to`.
    pull_secret: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Rewrite {
    /// A registry or a prefix of repositories, such as docker.io or ghcr.io/team.
    from: ImagePattern,
    /// What takes its place, such as mirror.example.com/hub.
    to: ImagePattern,
}

/// What the rewrites make of one image.
enum Fate {
    Unmatched,
    /// It is under a `to` already.
    Arrived,
    Moves(String),
}

impl Policy for ImageRegistry {
    // An update can bring a new image. The host keeps the edit from touching the other containers.
    const RULES: &[Rule] = &[Rule::new("", "v1", &["pods"]), Rule::DEBUG_CONTAINERS];

    fn check(&self) -> Result<()> {
        for (index, Rewrite { from, to }) in self.rewrites.iter().enumerate() {
            from.check()?;
            to.check()?;
            let target = to.as_str();
            if target.contains(['*', '?']) || !to.is_full_name() {
                return Err(format!(
                    "rewrites[{index}].to is {target}, but must start with a registry, such as \
                     mirror.example.com or registry:5000/, and have no wildcard, tag or digest"
                )
                .into());
            }
            if self
                .rewrites
                .iter()
                .any(|other| other.from.name() == to.name())
            {
                return Err(format!(
                    "rewrites[{index}].to is also a `from`: rewrite straight to where {target} goes"
                )
                .into());
            }
        }
        self.exclude_images.iter().try_for_each(ImagePattern::check)
    }

    fn mutate(&self) -> Result<Verdict> {
        let containers = object().containers().into_iter();
        let chosen =
            containers.filter(|container| !matches_any(&self.exclude_names, &container.name));
        let volumes = image_volumes(&object()).map(|(_, reference)| reference);
        let mut pulls_from_target = false;
        for field in chosen
            .map(|container| container.key("image"))
            .chain(volumes)
        {
            pulls_from_target |= self.rewrite(&field)?;
        }
        if let (true, Some(name), Some(spec)) =
            (pulls_from_target, &self.pull_secret, object().pod_spec())
        {
            spec.key("imagePullSecrets")
                .merge(&json!([{ "name": name }]))?;
        }
        Ok(Verdict::Allow)
    }
}

impl ImageRegistry {
    /// Whether the image is now under a `to`.
    fn rewrite(&self, field: &Path) -> Result<bool> {
        let Some(reference) = field.text() else {
            return Ok(false);
        };
        match self.fate(&reference) {
            Fate::Unmatched => Ok(false),
            Fate::Arrived => Ok(true),
            Fate::Moves(moved) => {
                if let Fate::Moves(again) = self.fate(&moved) {
                    return Err(format!(
                        "{reference} would become {moved} and then {again}: add it to excludeImages"
                    )
                    .into());
                }
                field.set(&moved).map(|()| true)
            }
        }
    }

    fn fate(&self, reference: &str) -> Fate {
        let image = Image::parse(reference);
        let Some(image) =
            image.filter(|image| !ImagePattern::any_matches(&self.exclude_images, image))
        else {
            return Fate::Unmatched;
        };
        // Reversed, so that the first of equally precise rewrites is the maximum.
        let sources = self
            .rewrites
            .iter()
            .rev()
            .filter_map(|rewrite| Some((rewrite.from.find(&image)?, &rewrite.to)));
        let source = sources.max_by_key(|(found, _)| found.precision);
        let arrived = self
            .rewrites
            .iter()
            .filter_map(|rewrite| Some(rewrite.to.find(&image)?.precision))
            .max();
        match source {
            Some((found, to)) if Some(found.precision) > arrived => {
                let name = to.name();
                let mut parts = name.split('/').chain(found.rest.iter().copied());
                let registry = parts.next().unwrap_or_default().into();
                let mut repository = parts.collect::<Vec<_>>().join("/");
                if repository.is_empty() {
                    // A whole repository went to a bare registry, and needs a name there.
                    repository = image
                        .repository
                        .rsplit('/')
                        .next()
                        .unwrap_or_default()
                        .into();
                }
                Fate::Moves(
                    Image {
                        registry,
                        repository,
                        ..image.clone()
                    }
                    .to_string(),
                )
            }
            _ if arrived.is_some() => Fate::Arrived,
            _ => Fate::Unmatched,
        }
    }
}

export!(ImageRegistry: mutate);
