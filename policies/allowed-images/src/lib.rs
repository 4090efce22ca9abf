//! `builtin:allowed-images`: where a pod's images may come from.

use builtin_common::{ImagePattern, image_volumes, judge, subject};
use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AllowedImages {
    /// The registries and repositories that images may come from, such as registry.example.com or
    /// docker.io/library. Any if empty.
    #[serde(default)]
    allow: Vec<ImagePattern>,
    /// Registries and repositories that are refused even though `allow` covers them.
    #[serde(default)]
    deny: Vec<ImagePattern>,
    /// Tags that are refused unless a digest pins the image. No tag counts as `latest`.
    #[serde(default)]
    deny_tags: Vec<String>,
    /// Whether every image needs a digest.
    #[serde(default)]
    require_digest: bool,
}

impl Policy for AllowedImages {
    const RULES: &[Rule] = Rule::PODS_AND_WORKLOADS;

    fn check(&self) -> Result<()> {
        if self.allow.is_empty()
            && self.deny.is_empty()
            && self.deny_tags.is_empty()
            && !self.require_digest
        {
            return Err(
                "every image would pass: set allow, deny, denyTags or requireDigest".into(),
            );
        }
        self.allow
            .iter()
            .chain(&self.deny)
            .try_for_each(ImagePattern::check)
    }

    fn validate(&self) -> Result<Verdict> {
        judge(|object, violations| {
            let mut inspect = |field: Path, user: &dyn Fn() -> String| {
                // A template may leave its image for a controller to fill in.
                let Some(reference) = field.text().filter(|text| !text.is_empty()) else {
                    return;
                };
                if let Some(fault) = self.fault(&reference) {
                    violations.add(field, format!("{}: image \"{reference}\" {fault}", user()));
                }
            };
            for container in object.containers() {
                inspect(container.key("image"), &|| subject(&container));
            }
            for (volume, reference) in image_volumes(object) {
                inspect(reference, &|| {
                    format!(
                        "volume \"{}\"",
                        volume.key("name").text().unwrap_or_default()
                    )
                });
            }
            Ok(())
        })
    }
}

impl AllowedImages {
    fn fault(&self, reference: &str) -> Option<String> {
        let Some(image) = Image::parse(reference) else {
            return Some("is not an image reference".into());
        };
        if !self.allow.is_empty() && !ImagePattern::any_matches(&self.allow, &image) {
            let allowed: Vec<_> = self.allow.iter().map(ImagePattern::as_str).collect();
            return Some(format!(
                "is not from an allowed source ({})",
                allowed.join(", ")
            ));
        }
        if let Some(denied) = self
            .deny
            .iter()
            .find(|pattern| pattern.find(&image).is_some())
        {
            return Some(format!("is from a denied source ({})", denied.as_str()));
        }
        if image.digest.is_some() {
            return None;
        }
        if self.require_digest {
            return Some("must be pinned by a digest".into());
        }
        let tag = image.tag.as_deref().unwrap_or("latest");
        builtin_common::matches_any(&self.deny_tags, tag)
            .then(|| format!("must not use the tag \"{tag}\": name a version or a digest"))
    }
}

export!(AllowedImages: validate);
