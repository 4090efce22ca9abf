//! CEL, for match conditions and for policies that take expressions in their settings.
//!
//! It runs in the host so that an expression is parsed once. Only a manifest can supply one: the
//! interpreter has no memory limit, and so is not for a module's own text.

mod allowance;
mod convert;
mod needs;
mod sets;

use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock};
use std::time::Instant;
use std::{panic, thread};

use cel::{Context, Env, ExecutionError, RuntimeOptions, extensions};
use foldhash::HashMap;
use wasmit_document::{Draft, Field, MAX_FIELD_DEPTH, MAX_NESTING, Map, Value, shortened};

use self::allowance::Allowance;
use self::needs::Needs;
use crate::review::Surroundings;
use crate::room::NO_ROOM;
use crate::{Failure, FailureKind};

const VARIABLES: [&str; 4] = ["object", "oldObject", "request", "namespaceObject"];
/// Names that are no variables: types, and the namespaces of functions.
const OTHER_NAMES: &[&str] = &[
    "base64",
    "bool",
    "bytes",
    "cel",
    "cidr",
    "double",
    "dyn",
    "google",
    "int",
    "ip",
    "list",
    "lists",
    "map",
    "math",
    "net",
    "null_type",
    "optional",
    "sets",
    "string",
    "strings",
    "type",
    "uint",
];
const MAX_LENGTH: usize = 16 << 10;
/// Enough to go over a map with 200,000 keys several times, in well under a second.
const MAX_ITERATIONS: u64 = 1_000_000;
const MAX_ERROR_CHARS: usize = 200;
/// The interpreter recurses to copy, compare and drop values. Only what it uses is resident.
const DEEP_STACK_BYTES: usize = 128 << 20;

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib();
    let libraries = [
        extensions::bindings,
        extensions::encoders,
        extensions::lists,
        extensions::math,
        extensions::network,
        extensions::strings,
        extensions::two_var_comprehensions,
        sets::library,
    ];
    for library in libraries {
        env.add_extension(library)
            .expect("these libraries do not clash");
    }
    env.set_options(RuntimeOptions::default().with_max_iterations(MAX_ITERATIONS));
    Arc::new(env)
});

#[derive(Clone)]
pub(crate) struct Expression {
    program: Arc<cel::Program>,
    /// The parts of each variable that it names. Only those are converted, or count as read.
    needs: Needs,
}

pub(crate) struct Scope<'a> {
    pub surroundings: &'a Surroundings,
    pub object: &'a Value,
    pub variables: Option<&'a Map>,
    pub deadline: Instant,
}

impl Expression {
    fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MAX_LENGTH {
            return Err("the expression is longer than 16 KiB".to_owned());
        }
        let program = ENVIRONMENT
            .compile(text)
            .map_err(|failed| match failed.errors.first() {
                Some(error) => format!(
                    "invalid CEL at line {}, column {} of the expression: {}",
                    error.pos.0, error.pos.1, error.msg
                ),
                None => "invalid CEL".to_owned(),
            })?;
        let references = program.references();
        let is_known = |name: &str| {
            let is_operator = !name.starts_with(|first: char| first.is_ascii_alphabetic());
            is_operator || name.contains('.') || is_function(name)
        };
        if let Some(unknown) = references
            .functions()
            .into_iter()
            .filter(|name| !is_known(name))
            .min()
        {
            return Err(format!("the CEL function {unknown} is not available"));
        }
        Ok(Self {
            needs: Needs::of(program.expression()),
            program: Arc::new(program),
        })
    }

    /// Parses an expression that will get no variables but the standard four.
    pub fn parse_closed(text: &str) -> Result<Self, String> {
        let expression = Self::parse(text)?;
        let references = expression.program.references();
        let is_known = |name: &&str| VARIABLES.contains(name) || OTHER_NAMES.contains(name);
        match references
            .variables()
            .into_iter()
            .filter(|name| !is_known(name))
            .min()
        {
            Some(unknown) => Err(format!(
                "the CEL variable {unknown} is not available; use {}",
                VARIABLES.join(", ")
            )),
            None => Ok(expression),
        }
    }

    pub fn record_reads(&self, draft: &mut Draft) {
        if let Some(needs) = self.needs.part("object") {
            needs.record_reads(&Field::default(), draft);
        }
    }

    /// The inner error is the expression's own, such as a missing key.
    pub fn evaluate(&self, scope: &Scope<'_>) -> Result<Result<Value, String>, Failure> {
        let on_a_large_stack = || {
            thread::scope(|threads| {
                let thread = thread::Builder::new().stack_size(DEEP_STACK_BYTES);
                let spawned = thread.spawn_scoped(threads, || self.evaluate_to(MAX_NESTING, scope));
                (spawned.ok()?.join()).unwrap_or_else(|panic| panic::resume_unwind(panic))
            })
        };
        (self.evaluate_to(MAX_FIELD_DEPTH, scope))
            .or_else(on_a_large_stack)
            .unwrap_or_else(|| Ok(Err("the expression names too deep a value".to_owned())))
    }

    /// None if it names a value with more levels than this.
    fn evaluate_to(
        &self,
        levels: usize,
        scope: &Scope<'_>,
    ) -> Option<Result<Result<Value, String>, Failure>> {
        let request = &scope.surroundings.request;
        let allowance = Allowance::new(scope.deadline, scope.surroundings.shares_thread);
        let mut context = Context::with_env(Arc::clone(&ENVIRONMENT));
        context.set_interrupt(&allowance);
        for (name, needs) in self.needs.parts() {
            let value = match name.as_str() {
                "object" => Some(scope.object),
                "oldObject" => request.old_object.as_ref(),
                "request" => Some(&request.fields),
                "namespaceObject" => match scope.surroundings.namespace() {
                    Ok(namespace) => namespace,
                    Err(failure) => return Some(Err(failure)),
                },
                other => match scope.variables.and_then(|variables| variables.get(other)) {
                    None => continue,
                    given => given,
                },
            };
            let converted = convert::to_cel(value.unwrap_or(&Value::Null), needs, levels).ok()?;
            context.add_variable_as_val(name.as_str(), converted);
        }
        Some(self.execute(&context, scope))
    }

    fn execute(
        &self,
        context: &Context<'_, '_>,
        scope: &Scope<'_>,
    ) -> Result<Result<Value, String>, Failure> {
        Ok(match self.program.execute(context) {
            Ok(result) => convert::from_cel(&result),
            Err(ExecutionError::Interrupted) if Instant::now() < scope.deadline => {
                (scope.surroundings.needs_own_thread).store(true, Ordering::Relaxed);
                return Err(Failure::new(FailureKind::Overloaded, NO_ROOM));
            }
            Err(ExecutionError::Interrupted) => {
                return Err(Failure::new(
                    FailureKind::Timeout,
                    "a CEL expression ran out of time",
                ));
            }
            Err(ExecutionError::IterationBudgetExceeded { .. }) => {
                return Err(Failure::new(
                    FailureKind::Limit,
                    "a CEL expression looped more than 1,000,000 times",
                ));
            }
            Err(ExecutionError::UndeclaredReference(name)) => Err(format!(
                "there is no variable {name}; a string needs quotes: '{name}'"
            )),
            // The library's messages quote values.
            Err(_) if scope.surroundings.request.is_secret() => {
                Err("the expression failed (details are hidden for a Secret)".to_owned())
            }
            Err(error) => Err(shortened(&error.to_string(), MAX_ERROR_CHARS)),
        })
    }
}

/// Whether the environment has a function of this name, alone or in a namespace such as `sets`.
fn is_function(name: &str) -> bool {
    ENVIRONMENT.function(name).is_some()
        || OTHER_NAMES.iter().any(|namespace| {
            ENVIRONMENT
                .function(&format!("{namespace}.{name}"))
                .is_some()
        })
}

/// The expressions in one policy's settings.
#[derive(Clone, Default)]
pub(crate) struct Expressions(HashMap<String, Expression>);

impl Expressions {
    pub fn prepare(&mut self, text: &str) -> Result<(), String> {
        self.0.insert(text.to_owned(), Expression::parse(text)?);
        Ok(())
    }

    pub fn get(&self, text: &str) -> Option<&Expression> {
        self.0.get(text)
    }
}
