//! What has to hold for any set of idempotent policies, on seeded random sets.

use std::collections::HashSet;
use std::sync::LazyLock;

use fastrand::Rng;
use serde_json::json;

use super::catalog::*;
use super::support::*;
use crate::{Event, Outcome};

const USER: &str = "securityContext.runAsUser";
const REQUEST: &str = "resources.requests.cpu";
const TEAM: &str = "metadata.labels.team";

/// What a policy is for, as far as a property needs to know.
#[derive(Clone, PartialEq, Debug)]
enum Role {
    DefaultUser(Json),
    ForcedUser(Json),
    DefaultTeam(Json),
    ForcedTeam(Json),
    TeamRemover,
    Checksum,
    NeedsOwner,
    GivesOwner,
    Other,
}

#[derive(Clone)]
struct Scenario {
    seed: u64,
    pod: Json,
    /// In chain order.
    policies: Vec<(Plan, Role)>,
    outcome: Outcome,
}

fn random_policy(rng: &mut Rng, name: &str) -> (Plan, Role) {
    let (number, team) = (
        json!(rng.u8(1..5)),
        json!(rng.choice(["red", "green", "blue"])),
    );
    let other = |plan| (plan, Role::Other);
    match rng.u8(..22) {
        0..=2 => (
            container_default(name, USER, number.clone()),
            Role::DefaultUser(number),
        ),
        3 => (
            container_forced(name, USER, number.clone()),
            Role::ForcedUser(number),
        ),
        4 => (
            defaulting(name, TEAM, team.clone()),
            Role::DefaultTeam(team),
        ),
        5 => (forcing(name, TEAM, team.clone()), Role::ForcedTeam(team)),
        6 => (remover(name, TEAM), Role::TeamRemover),
        7 => other(sidecar_if_absent(name, "spec.containers", "proxy", None)),
        8 => other(declared_sidecar(name)),
        9 => other(sidecar_if_absent(
            name,
            "spec.initContainers",
            rng.choice(["setup", "vault"]).unwrap(),
            Some(0),
        )),
        10 | 11 => other(registry_rewrite(name)),
        12 => other(container_default(name, REQUEST, number)),
        13 => other(double_limit(name)),
        14 => other(clamp(
            name,
            rng.choice([REQUEST, "resources.limits.cpu"]).unwrap(),
            rng.u64(2..4),
        )),
        15 => other(option_appender(name, rng.choice(["-a", "-b"]).unwrap())),
        16 => (checksum(name), Role::Checksum),
        17 => other(forcing(name, "metadata.labels.mesh", json!("on"))),
        18 => {
            let on_label = json!({"objectSelector": {"matchLabels": {"mesh": "on"}}});
            other(sidecar_if_absent(name, "spec.containers", "mesh", Some(0)).matching(on_label))
        }
        19 => (deny_without_owner(name), Role::NeedsOwner),
        _ => (
            defaulting(name, "metadata.labels.owner", team),
            Role::GivesOwner,
        ),
    }
}

fn random_pod(rng: &mut Rng) -> Json {
    let extras = [
        json!({"securityContext": {"runAsUser": 9}}),
        json!({"resources": {"requests": {"cpu": 3}}}),
        json!({"env": [{"name": "OPTIONS", "value": "-x"}]}),
        json!({"image": "mirror/redis"}),
    ];
    let mut container = |name: &str| {
        extras
            .iter()
            .filter(|_| rng.u8(..3) == 0)
            .cloned()
            .fold(json!({"name": name, "image": "nginx"}), merged)
    };
    let (first, second, init) = (container("app"), container("worker"), container("migrate"));
    let extras = [
        json!({"spec": {"containers": [first, second]}}),
        json!({"spec": {"initContainers": [init]}}),
        json!({"metadata": {"labels": {"team": "own"}}}),
        json!({"metadata": {"labels": {"owner": "own"}}}),
    ];
    extras
        .into_iter()
        .filter(|_| rng.bool())
        .fold(pod(), merged)
}

/// `WASMIT_SEEDS=20000` gives a longer search.
static SCENARIOS: LazyLock<Vec<Scenario>> = LazyLock::new(|| {
    let count = std::env::var("WASMIT_SEEDS").map_or(600, |count| count.parse().unwrap());
    (0..count).map(Scenario::new).collect()
});

fn scenarios() -> impl Iterator<Item = Scenario> {
    SCENARIOS.iter().cloned()
}

fn admitted() -> impl Iterator<Item = Scenario> {
    scenarios().filter(|scenario| scenario.outcome.is_allowed())
}

impl Scenario {
    fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let mut policies: Vec<_> = (0..rng.usize(1..12))
            .map(|index| {
                let (plan, role) = random_policy(rng, &format!("p{index:02}"));
                (plan.priority(rng.choice([0, 0, 0, 1, 2]).unwrap()), role)
            })
            .collect();
        policies.sort_by_key(|(plan, _)| plan.spec["priority"].as_i64());
        let mut scenario = Scenario {
            seed,
            pod: random_pod(rng),
            policies,
            outcome: Outcome::default(),
        };
        scenario.outcome = mutate(&scenario.plans(), &scenario.pod);
        scenario
    }

    fn plans(&self) -> Vec<Plan> {
        self.policies.iter().map(|(plan, _)| plan.clone()).collect()
    }

    fn has(&self, role: Role) -> bool {
        self.policies.iter().any(|(_, other)| *other == role)
    }

    /// The value of the last policy of some kind: the highest priority, then the last name.
    fn last(&self, value_of: fn(&Role) -> Option<Json>) -> Option<Json> {
        self.policies
            .iter()
            .rev()
            .find_map(|(_, role)| value_of(role))
    }

    /// The value of the default with the highest priority, then the first name.
    fn highest(&self, value_of: fn(&Role) -> Option<Json>) -> Option<Json> {
        let defaults = self
            .policies
            .iter()
            .rev()
            .filter_map(|(plan, role)| Some((plan.spec["priority"].as_i64(), value_of(role)?)));
        defaults
            .max_by_key(|(priority, _)| *priority)
            .map(|(_, value)| value)
    }
}

fn containers(pod: &Json) -> Vec<&Json> {
    ["initContainers", "containers"]
        .iter()
        .filter_map(|list| pod["spec"][list].as_array())
        .flatten()
        .collect()
}

#[test]
fn the_chain_settles_and_denies_only_what_nobody_cures() {
    let (mut conflicts, mut restarts, mut denials) = (0, 0, 0);
    for scenario in scenarios() {
        let Scenario {
            seed, outcome, pod, ..
        } = &scenario;
        let has_owner =
            scenario.has(Role::GivesOwner) || !pod["metadata"]["labels"]["owner"].is_null();
        assert!(
            outcome
                .denials
                .iter()
                .all(|denial| denial.failure.is_none()),
            "seed {seed}: {:?}",
            outcome.denials
        );
        assert_eq!(
            outcome.is_allowed(),
            has_owner || !scenario.has(Role::NeedsOwner),
            "seed {seed}"
        );
        assert!(outcome.not_idempotent.is_empty(), "seed {seed}");
        conflicts += outcome.conflicts.len();
        restarts += outcome
            .trace
            .iter()
            .filter(|event| matches!(event, Event::Restarted(_)))
            .count();
        denials += outcome.denials.len();
    }
    assert!(
        conflicts > 20 && restarts > 20 && denials > 20,
        "the scenarios are too tame"
    );
}

#[test]
fn admitting_the_result_again_changes_nothing() {
    for scenario in admitted() {
        let again = mutate(&scenario.plans(), &object(&scenario.outcome));
        assert!(
            again.is_allowed() && again.patch.is_empty(),
            "seed {}: {}",
            scenario.seed,
            again.patch.to_json()
        );
    }
}

#[test]
fn every_policy_accepts_the_result_but_for_its_reported_losses() {
    for Scenario {
        seed,
        outcome,
        policies,
        ..
    } in admitted()
    {
        let is_team_default = |name: &str| {
            policies
                .iter()
                .any(|(plan, role)| plan.name == name && matches!(role, Role::DefaultTeam(_)))
        };
        for (plan, _) in &policies {
            let alone = mutate(std::slice::from_ref(plan), &object(&outcome));
            // A default that yielded to a higher one shares that one's loss.
            let is_own = |loser: &str| {
                loser == plan.name || (is_team_default(loser) && is_team_default(&plan.name))
            };
            let lost: Vec<_> = outcome
                .conflicts
                .iter()
                .filter(|lost| is_own(&lost.loser))
                .map(|lost| lost.field.to_string())
                .collect();
            assert!(alone.is_allowed(), "seed {seed}");
            for change in alone.changes {
                assert!(
                    lost.contains(&change.field.to_string()),
                    "seed {seed}: {} wants {}",
                    plan.name,
                    change.field
                );
            }
        }
    }
}

#[test]
fn nothing_is_duplicated() {
    for Scenario { seed, outcome, .. } in admitted() {
        let result = object(&outcome);
        let mut names = HashSet::new();
        for container in containers(&result) {
            let text = container.to_string();
            assert!(names.insert(&container["name"]), "seed {seed}");
            assert!(
                [MIRROR, "OPTIONS", "-a", "-b"]
                    .iter()
                    .all(|part| text.matches(part).count() <= 1),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn skipping_gives_the_same_object_as_running_everything() {
    let (mut with_skipping, mut without) = (0, 0);
    for scenario in scenarios() {
        let eager: Vec<_> = scenario.plans().iter().map(Plan::never_skipped).collect();
        let eager = mutate(&eager, &scenario.pod);
        assert_eq!(
            object(&eager),
            object(&scenario.outcome),
            "seed {}",
            scenario.seed
        );
        assert_eq!(
            eager.denials, scenario.outcome.denials,
            "seed {}",
            scenario.seed
        );
        (with_skipping, without) = (
            with_skipping + runs(&scenario.outcome).len(),
            without + runs(&eager).len(),
        );
    }
    assert!(
        with_skipping * 3 < without * 2,
        "{with_skipping} runs against {without}"
    );
}

#[test]
fn the_highest_forced_value_holds_and_else_the_highest_default_reaches_every_container() {
    for scenario in admitted() {
        let forced = scenario.last(|role| {
            if let Role::ForcedUser(user) = role {
                Some(user.clone())
            } else {
                None
            }
        });
        let default = scenario.highest(|role| {
            if let Role::DefaultUser(user) = role {
                Some(user.clone())
            } else {
                None
            }
        });
        let user = |container: &Json| container.pointer("/securityContext/runAsUser").cloned();
        for container in containers(&object(&scenario.outcome)) {
            let own = containers(&scenario.pod)
                .into_iter()
                .find(|own| own["name"] == container["name"])
                .and_then(user);
            assert_eq!(
                user(container),
                forced.clone().or(own).or(default.clone()),
                "seed {}",
                scenario.seed
            );
        }
    }
}

#[test]
fn a_label_goes_to_the_last_policy_that_insists() {
    for scenario in admitted() {
        let team = |pod: &Json| pod["metadata"]["labels"]["team"].clone();
        let insisted = scenario.last(|role| match role {
            Role::ForcedTeam(team) => Some(team.clone()),
            Role::TeamRemover => Some(Json::Null),
            _ => None,
        });
        let default = scenario.highest(|role| {
            if let Role::DefaultTeam(team) = role {
                Some(team.clone())
            } else {
                None
            }
        });
        // A default and a remover contest the label, which the tests of the chain cover.
        if !(scenario.has(Role::TeamRemover) && default.is_some()) {
            let own = Some(team(&scenario.pod)).filter(|team| !team.is_null());
            assert_eq!(
                team(&object(&scenario.outcome)),
                insisted.or(own).or(default).unwrap_or_default(),
                "seed {}",
                scenario.seed
            );
        }
    }
}

#[test]
fn a_checksum_matches_the_final_spec() {
    for scenario in admitted().filter(|scenario| scenario.has(Role::Checksum)) {
        let result = object(&scenario.outcome);
        assert_eq!(
            result["metadata"]["annotations"]["checksum"],
            checksum_of(&result["spec"]),
            "seed {}",
            scenario.seed
        );
    }
}

#[test]
fn load_order_makes_no_difference_to_the_reply() {
    for scenario in scenarios() {
        let mut shuffled = scenario.plans();
        Rng::with_seed(scenario.seed).shuffle(&mut shuffled);
        let request = request(&scenario.pod, json!({}));
        assert_eq!(
            crate::reply(&request, &review(&shuffled, &request)),
            crate::reply(&request, &scenario.outcome)
        );
    }
}

#[test]
fn the_patch_applied_strictly_gives_the_settled_object_and_every_change_has_an_author() {
    for Scenario {
        seed,
        outcome,
        mut pod,
        ..
    } in admitted()
    {
        json_patch::patch(
            &mut pod,
            &serde_json::from_str::<json_patch::Patch>(&outcome.patch.to_json()).unwrap(),
        )
        .unwrap();
        assert_eq!(pod, object(&outcome), "seed {seed}");
        assert_eq!(
            outcome.changes.is_empty(),
            outcome.patch.is_empty(),
            "seed {seed}"
        );
    }
}

#[test]
fn a_blind_appender_adds_once_whatever_else_runs() {
    for scenario in admitted() {
        let rng = &mut Rng::with_seed(scenario.seed);
        let name = format!("p{:02}-blind", rng.u8(..12));
        let blind = if rng.bool() {
            blind_sidecar(&name)
        } else {
            blind_option_appender(&name)
        };
        let outcome = mutate(
            &[scenario.plans(), vec![blind.priority(rng.i32(0..3))]].concat(),
            &scenario.pod,
        );
        let result = object(&outcome);
        let all = containers(&result);
        assert!(
            outcome.is_allowed(),
            "seed {}: {:?}",
            scenario.seed,
            outcome.denials
        );
        assert!(
            outcome.not_idempotent.iter().all(|policy| **policy == name),
            "seed {}",
            scenario.seed
        );
        assert!(
            all.iter()
                .filter(|container| container["name"] == "blind")
                .count()
                <= 1,
            "seed {}",
            scenario.seed
        );
        assert!(
            all.iter()
                .all(|container| container.to_string().matches("-blind").count() <= 1),
            "seed {}",
            scenario.seed
        );
    }
}

#[test]
fn an_ignored_failure_gives_the_outcome_of_the_chain_without_that_policy() {
    for scenario in admitted().filter(|scenario| scenario.has(Role::Checksum)) {
        // It edits at first, and fails once the checksum is there.
        let failing = mutator("p03-failing", |guest| {
            for path in guest.in_containers(USER) {
                guest.default(&path, json!(77))?;
            }
            if guest.get(&at("metadata.annotations.checksum")).is_null() {
                ALLOW
            } else {
                trap()
            }
        });
        let failing = failing
            .priority((scenario.seed % 3) as i32)
            .with(json!({"failurePolicy": "Ignore"}));
        let outcome = mutate(&[scenario.plans(), vec![failing]].concat(), &scenario.pod);
        assert_eq!(
            object(&outcome),
            object(&scenario.outcome),
            "seed {}",
            scenario.seed
        );
        assert!(
            texts(&outcome.warnings)
                .contains(&"p03-failing: failed (trap) and was ignored: it crashed".to_owned())
        );
    }
}

#[test]
fn a_policy_that_only_audits_changes_nothing() {
    for scenario in scenarios() {
        let (shadow, _) = random_policy(&mut Rng::with_seed(!scenario.seed), "p05-shadow");
        let outcome = mutate(
            &[
                scenario.plans(),
                vec![shadow.with(json!({"mode": "audit"}))],
            ]
            .concat(),
            &scenario.pod,
        );
        let Scenario {
            outcome: expected,
            seed,
            ..
        } = scenario;
        assert_eq!(
            (outcome.patch, outcome.denials, outcome.warnings),
            (expected.patch, expected.denials, expected.warnings),
            "seed {seed}"
        );
    }
}
