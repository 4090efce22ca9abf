//! Leaves out of a merge whatever would make the API server reject the pod.

use std::borrow::Cow;
use std::cell::OnceCell;

use builtin_common::{Fields, accepts};
use wasmit_sdk::prelude::*;

const SECURITY_CONTEXT: &str = "securityContext";

/// The fields of a pod's spec that are refused for Windows.
const LINUX_SPEC_FIELDS: &[&str] = &[
    "hostIPC",
    "hostPID",
    "hostUsers",
    "resources",
    "shareProcessNamespace",
];

/// The only fields of a security context, a pod's or a container's, that Windows has.
const WINDOWS_SECURITY_FIELDS: &[&str] = &["runAsNonRoot", "windowsOptions"];

pub struct Pod {
    pub spec: Path,
    is_windows: OnceCell<bool>,
}

impl Pod {
    pub fn find() -> Option<Self> {
        Some(Self {
            spec: object().pod_spec()?,
            is_windows: OnceCell::new(),
        })
    }

    pub fn fit_spec<'a>(&self, fields: &'a Fields) -> Result<Cow<'a, Fields>> {
        let mut fields = Cow::Borrowed(fields);
        retain(&mut fields, |name| {
            !LINUX_SPEC_FIELDS.contains(&name) || !self.is_windows()
        });
        self.fit_security_context(&mut fields)?;
        Ok(fields)
    }

    pub fn fit_container<'a>(
        &self,
        fields: &'a Fields,
        container: &Container,
    ) -> Result<Cow<'a, Fields>> {
        let mut fields = Cow::Borrowed(fields);
        retain(&mut fields, |name| accepts::field(container, name));
        self.fit_security_context(&mut fields)?;
        if container.container_type == ContainerType::Ephemeral {
            fit_debug_mounts(&mut fields)?;
        }
        Ok(fields)
    }

    fn fit_security_context(&self, fields: &mut Cow<Fields>) -> Result<()> {
        if fields.contains_key(SECURITY_CONTEXT) && self.is_windows() {
            fields.to_mut().retain_within(SECURITY_CONTEXT, |name| {
                WINDOWS_SECURITY_FIELDS.contains(&name)
            })?;
        }
        Ok(())
    }

    fn is_windows(&self) -> bool {
        *self
            .is_windows
            .get_or_init(|| self.spec.at(["os", "name"]).text().as_deref() == Some("windows"))
    }
}

/// A privileged container may not have `allowPrivilegeEscalation: false`, so a default yields.
pub fn spare_privileged(defaults: &mut Cow<Fields>, container: &Container) -> Result<()> {
    const ESCALATION: &str = "allowPrivilegeEscalation";
    let context = defaults.get(SECURITY_CONTEXT);
    if context.is_some_and(|context| mentions(context, "PrivilegeEscalation"))
        && container.at([SECURITY_CONTEXT, "privileged"]).boolean() == Some(true)
    {
        defaults
            .to_mut()
            .retain_within(SECURITY_CONTEXT, |name| name != ESCALATION)?;
    }
    Ok(())
}

/// A debug container can mount only whole volumes that the running pod already has.
fn fit_debug_mounts(fields: &mut Cow<Fields>) -> Result<()> {
    let Some(mounts) = fields.get("volumeMounts") else {
        return Ok(());
    };
    let volumes = old_object().at(["spec", "volumes"]);
    let mut kept = Vec::new();
    for mount in mounts.parse::<Vec<Fields>>()? {
        let name: Option<String> = mount.get("name").map(Json::parse).transpose()?;
        if !mount.contains_key("subPath")
            && !mount.contains_key("subPathExpr")
            && name.is_some_and(|name| volumes.named(&name).is_set())
        {
            kept.push(mount);
        }
    }
    match kept.is_empty() {
        true => retain(fields, |name| name != "volumeMounts"),
        false => fields.to_mut().insert("volumeMounts", Json::new(&kept)?),
    }
    Ok(())
}

fn retain(fields: &mut Cow<Fields>, keep: impl Fn(&str) -> bool) {
    if !fields.keys().all(&keep) {
        fields.to_mut().retain(keep);
    }
}

/// Whether a word is anywhere in the text, which spares most runs a parse. It goes by the word's
/// first letter, since `str::contains` takes longer to set up than these texts take to search.
fn mentions(json: &Json, word: &str) -> bool {
    let text = json.as_str();
    let first = word.chars().next().unwrap_or_default();
    text.match_indices(first)
        .any(|(start, _)| text[start..].starts_with(word))
}
