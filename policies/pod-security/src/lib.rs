//! `builtin:pod-security`: the Pod Security Standards, with exemptions by control and image.

mod baseline;
mod control;
mod inspection;
mod restricted;

use builtin_common::{ImagePattern, Violations, judge};
use wasmit_sdk::prelude::*;

use crate::control::{Control, Level, Version};
use crate::inspection::{Inspection, Pod};

#[derive(Deserialize, JsonSchema)]
struct PodSecurity {
    /// The standard to meet. `baseline` if unset.
    #[serde(default)]
    level: Level,
    /// The Kubernetes release whose standard applies, such as v1.30. `latest` if unset.
    #[serde(default)]
    version: Version,
    /// Check only these controls of the level. All of them if empty.
    #[serde(default)]
    controls: Vec<Control>,
    /// What is let through.
    #[serde(default)]
    exemptions: Vec<Exemption>,
}

#[derive(Deserialize, JsonSchema)]
struct Exemption {
    /// The controls that are waived. All of them if empty.
    #[serde(default)]
    controls: Vec<Control>,
    /// The registries or repositories whose containers are exempt. Every container if empty. The
    /// pod's own fields are exempt only if all of its containers are.
    #[serde(default)]
    images: Vec<ImagePattern>,
}

impl Policy for PodSecurity {
    const RULES: &[Rule] = Rule::PODS_AND_WORKLOADS;

    fn check(&self) -> Result<()> {
        if let Some(control) = self
            .controls
            .iter()
            .find(|control| control.level() > self.level)
        {
            return Err(format!("the control {} needs `level: restricted`", control.name()).into());
        }
        for (index, exemption) in self.exemptions.iter().enumerate() {
            if exemption.controls.is_empty() && exemption.images.is_empty() {
                return Err(format!(
                    "exemptions[{index}] would exempt everything: set controls or images"
                )
                .into());
            }
            exemption.images.iter().try_for_each(ImagePattern::check)?;
        }
        Ok(())
    }

    fn validate(&self) -> Result<Verdict> {
        // New code would inherit the pod's stored violations, so with it they all count.
        if old_object().is_set() && runs_new_images() {
            let mut violations = Violations::default();
            self.inspect(&object(), &mut violations);
            return Ok(violations.verdict());
        }
        judge(|object, violations| {
            self.inspect(object, violations);
            Ok(())
        })
    }
}

impl PodSecurity {
    fn inspect(&self, object: &Object, violations: &mut Violations) {
        let Some(pod) = Pod::find(object) else { return };
        for control in Control::ALL {
            if !self.controls.is_empty() && !self.controls.contains(&control) {
                continue;
            }
            let mut inspection = Inspection {
                pod: &pod,
                control,
                version: self.version,
                is_exempt: &|container| self.exempts(control, container),
                violations,
            };
            baseline::inspect(&mut inspection);
            if self.level == Level::Restricted {
                restricted::inspect(&mut inspection);
            }
        }
    }

    fn exempts(&self, control: Control, container: &Container) -> bool {
        self.exemptions.iter().any(|exemption| {
            let image = || Image::parse(&container.key("image").text()?);
            (exemption.controls.is_empty() || exemption.controls.contains(&control))
                && (exemption.images.is_empty()
                    || image()
                        .is_some_and(|image| ImagePattern::any_matches(&exemption.images, &image)))
        })
    }
}

fn runs_new_images() -> bool {
    let images = |object: Object| -> std::collections::BTreeSet<_> {
        let containers = object.containers().into_iter();
        containers
            .map(|container| (container.key("image").text(), container.name))
            .collect()
    };
    !images(object()).is_subset(&images(old_object()))
}

export!(PodSecurity: validate);
