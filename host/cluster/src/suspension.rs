//! The switch for an incident: an expiring exception. It is an object of its own, with no label or
//! annotation by which a GitOps tool would track it, so a sync neither reverts nor prunes it.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail};
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::{ApiResource, ListParams, Patch, PatchParams};
use kube::{Api, Client, Resource, ResourceExt};
use wasmit_api::{WasmPolicy, WasmPolicyException, WasmPolicyExceptionSpec};
use wasmit_modules::did_you_mean;

use crate::gap::Gap;
use crate::object::Object;

const LABEL: &str = "wasmit.dev/suspension";
const OF_ALL: &str = "suspend-all";
const CONFIRMATION_TIME: Duration = Duration::from_secs(2);
const CONFIRMATION_PERIOD: Duration = Duration::from_millis(100);

/// What is suspended.
#[derive(Clone, Copy)]
pub enum Suspended<'a> {
    Policy(&'a str),
    /// Those that are created meanwhile too.
    All,
}

impl Suspended<'_> {
    /// The name of its exception. No policy's can be that of [`Self::All`].
    pub fn exception(self) -> String {
        match self {
            Self::Policy(name) => format!("suspend.{name}"),
            Self::All => OF_ALL.to_owned(),
        }
    }
}

/// Fails unless the cluster has all of these policies: a misspelt name would suspend nothing.
pub async fn ensure_policies(client: &Client, names: &[String]) -> Result<()> {
    let policies = Api::<WasmPolicy>::all(client.clone());
    let policies = policies.list_metadata(&ListParams::default()).await;
    let policies = policies.map_err(refused::<WasmPolicy>(&["list"]))?;
    let known: Vec<_> = policies.iter().map(ResourceExt::name_any).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(name)) {
        let hint = did_you_mean(name, known.iter().map(String::as_str));
        bail!("the cluster has no policy named {name:?}{hint}");
    }
    Ok(())
}

/// Replaces any earlier suspension of the same thing, to make it longer or shorter.
pub async fn suspend(
    client: &Client,
    what: Suspended<'_>,
    until: Timestamp,
    reason: &str,
) -> Result<()> {
    let policy = match what {
        Suspended::Policy(name) => name,
        Suspended::All => "*",
    };
    let spec = WasmPolicyExceptionSpec {
        policies: vec![policy.to_owned()],
        reason: reason.to_owned(),
        expires: Some(Time(k8s_openapi::jiff::Timestamp::from_second(
            until.as_second(),
        )?)),
        ..Default::default()
    };
    let name = what.exception();
    let mut exception = WasmPolicyException::new(&name, spec);
    exception.metadata.labels = Some(BTreeMap::from([(LABEL.to_owned(), "true".to_owned())]));
    let parameters = PatchParams::apply("wasmit-suspend").force();
    let api = Api::<WasmPolicyException>::all(client.clone());
    let applied = api
        .patch(&name, &parameters, &Patch::Apply(exception))
        .await;
    applied.map_err(refused::<WasmPolicyException>(&["create", "patch"]))?;
    Ok(())
}

/// Whether a running wasmit takes note of these suspensions in time, bar those that have been ended.
pub async fn are_confirmed(client: &Client, suspended: &[Suspended<'_>]) -> Result<bool> {
    let api = Object::api(
        client,
        &ApiResource::erase::<WasmPolicyException>(&()),
        None,
    );
    let is_awaited = |exception: &Object| {
        suspended
            .iter()
            .any(|it| it.exception() == exception.name())
            && exception.part(&["status", "observedGeneration"]) != Some(exception.generation())
    };
    let confirmation = async {
        loop {
            let found = api.list(&ListParams::default().labels(LABEL)).await;
            let found = found.map_err(refused::<WasmPolicyException>(&["list"]))?;
            if !found.iter().any(is_awaited) {
                return Ok(true);
            }
            tokio::time::sleep(CONFIRMATION_PERIOD).await;
        }
    };
    let in_time = tokio::time::timeout(CONFIRMATION_TIME, confirmation).await;
    in_time.unwrap_or(Ok(false))
}

/// The names of the exceptions that [`suspend`] has made, expired or not.
pub async fn suspensions(client: &Client) -> Result<Vec<String>> {
    let api = Api::<WasmPolicyException>::all(client.clone());
    let found = api
        .list_metadata(&ListParams::default().labels(LABEL))
        .await;
    let found = found.map_err(refused::<WasmPolicyException>(&["list"]))?;
    Ok(found.iter().map(ResourceExt::name_any).collect())
}

/// Ends one of the [`suspensions`].
pub async fn end(client: &Client, exception: &str) -> Result<()> {
    let api = Api::<kube::core::PartialObjectMeta<WasmPolicyException>>::all(client.clone());
    let deleted = api.delete(exception, &Default::default()).await;
    deleted.map_err(refused::<WasmPolicyException>(&["delete"]))?;
    Ok(())
}

fn refused<K: Resource<DynamicType = ()>>(verbs: &[&str]) -> impl FnOnce(kube::Error) -> Gap {
    |error| Gap::new(&ApiResource::erase::<K>(&()), verbs, error)
}
