//! Admits one stored object, and gives each policy that met it one result.

use std::sync::Arc;

use wasmit_admission::object::metadata;
use wasmit_admission::{
    Context, Event, Limits, Name, Options, Outcome, Phase, Policy, Request, RunResult, admit,
};
use wasmit_api::Mode;
use wasmit_document::Value;

use super::targets::Target;
use super::{Effect, Finding, Subject};

/// A policy's own words may quote the object, and a report has more readers than a Secret.
const HIDDEN: &str = "the message is hidden for a Secret";

pub(super) struct Examined {
    pub subject: Subject,
    pub findings: Vec<Finding>,
    pub passed: Vec<Name>,
    pub exempted: Vec<Name>,
}

pub(super) async fn examine(
    target: Arc<Target>,
    object: Value,
    context: Arc<dyn Context>,
) -> Examined {
    let mut examined = Examined {
        subject: Subject {
            api_version: target.resource.api_version.clone(),
            kind: target.resource.kind.clone(),
            namespace: metadata(&object, "namespace").to_owned(),
            name: metadata(&object, "name").to_owned(),
            uid: metadata(&object, "uid").to_owned(),
        },
        findings: Vec::new(),
        passed: Vec::new(),
        exempted: Vec::new(),
    };
    let request = Arc::new(target.request(object));
    let outcomes = both_phases(&target, &request, context).await;
    for policy in target.policies.policies() {
        let name = policy.name.clone();
        let events = || outcomes.iter().flat_map(|it| own_events(policy, it));
        if let Some((effect, mut message, fields)) = objection(policy, &outcomes) {
            if request.is_secret() && !message.is_empty() {
                HIDDEN.clone_into(&mut message);
            }
            examined.findings.push(Finding {
                object: examined.subject.clone(),
                policy: name,
                mode: policy.mode,
                effect,
                message,
                fields,
            });
        } else if events().any(|event| matches!(event, Event::Ran(_))) {
            examined.passed.push(name);
        } else if events().next().is_some() {
            examined.exempted.push(name);
        }
    }
    examined
}

async fn both_phases(
    target: &Target,
    request: &Arc<Request>,
    context: Arc<dyn Context>,
) -> Vec<Outcome> {
    let options = || Options::new(context.clone(), Limits::MAX_TIMEOUT);
    let mutation = admit(&target.policies, Phase::Mutate, request, &options()).await;
    if !mutation.is_allowed() {
        return vec![mutation];
    }
    let mutated = Arc::new(request.after(&mutation));
    let validation = admit(&target.policies, Phase::Validate, &mutated, &options()).await;
    vec![mutation, validation]
}

/// The gravest thing that a policy did, with its message and fields.
fn objection(policy: &Policy, outcomes: &[Outcome]) -> Option<(Effect, String, Vec<String>)> {
    // A simulation also holds what other modes' policies would do in response, which is not theirs.
    let own_mode = || {
        outcomes.iter().filter_map(|outcome| match policy.mode {
            Mode::Enforce => Some((&outcome.denials, &outcome.changes)),
            mode => (outcome.shadows.iter().find(|shadow| shadow.mode == mode))
                .map(|shadow| (&shadow.denials, &shadow.changes)),
        })
    };
    let mut denials = own_mode().flat_map(|(denials, _)| denials);
    if let Some(denial) = denials.find(|it| it.policy == policy.name && it.failure.is_none()) {
        return Some((
            Effect::Denied,
            denial.message.clone(),
            denial.fields.clone(),
        ));
    }
    // Only the trace has the failures that were ignored.
    for outcome in outcomes {
        if let Some(Event::Ran(run)) = own_events(policy, outcome).last()
            && let RunResult::Failed(failure) = &run.result
        {
            let message = format!("{}: {}", failure.kind.as_str(), failure.message);
            return Some((Effect::Failed, message, Vec::new()));
        }
    }
    let fields: Vec<_> = own_mode()
        .flat_map(|(_, changes)| changes)
        .filter(|change| change.policy == policy.name)
        .map(|change| change.field.to_string())
        .collect();
    (!fields.is_empty()).then(|| (Effect::Changed, String::new(), fields))
}

/// A policy's runs and exemptions, without those in simulations for other modes.
fn own_events<'a>(policy: &'a Policy, outcome: &'a Outcome) -> impl Iterator<Item = &'a Event> {
    let in_turn = outcome.turns().filter(|(turn, _)| *turn == policy.mode);
    in_turn.map(|(_, event)| event).filter(|event| match event {
        Event::Ran(run) => run.policy == policy.name && !run.is_idempotence_check,
        Event::Exempted { policy: name, .. } => *name == policy.name,
        _ => false,
    })
}
