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
            retain_security(fields, |name| WINDOWS_SECURITY_FIELDS.contains(&name))?;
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
    if context.is_some_and(|context| context.as_str().contains(ESCALATION))
        && container.at([SECURITY_CONTEXT, "privileged"]).boolean() == Some(true)
    {
        retain_security(defaults, |name| name != ESCALATION)?;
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
    replace(
        fields,
        "volumeMounts",
        (!kept.is_empty()).then(|| Json::new(&kept)).transpose()?,
    );
    Ok(())
}

fn retain(fields: &mut Cow<Fields>, keep: impl Fn(&str) -> bool) {
    if !fields.keys().all(&keep) {
        fields.to_mut().retain(keep);
    }
}

fn retain_security(fields: &mut Cow<Fields>, keep: impl Fn(&str) -> bool) -> Result<()> {
    let Some(context) = fields.get(SECURITY_CONTEXT) else {
        return Ok(());
    };
    let mut kept: Fields = context.parse()?;
    kept.retain(keep);
    replace(
        fields,
        SECURITY_CONTEXT,
        (!kept.is_empty()).then(|| Json::new(&kept)).transpose()?,
    );
    Ok(())
}

fn replace(fields: &mut Cow<Fields>, name: &str, value: Option<Json>) {
    match value {
        Some(value) => fields.to_mut().insert(name, value),
        None => retain(fields, |other| other != name),
    }
}
