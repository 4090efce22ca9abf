//! Joins a [`Policy`] to the component's exports. Only [`export!`](crate::export!) calls this.

use serde::Serialize;

use crate::bindings::wasmit::policy::{read, types};
use crate::schema::settings_schema;
use crate::{Policy, Result, Rule, Verdict};

/// Makes a [`Policy`] this component's policy, for the phases named: `export!(MyPolicy: mutate)`,
/// `export!(MyPolicy: validate)` or `export!(MyPolicy: mutate, validate)`.
///
/// The module's name and summary are the crate's name and description.
#[macro_export]
macro_rules! export {
    ($policy:ty: $($phase:ident),+) => {
        #[allow(unsafe_code)]
        const _: () = {
            use ::std::{option::Option, result::Result, string::String};

            // A misspelt phase does not compile.
            $(let _ = <$policy as $crate::Policy>::$phase;)+

            struct Exports;

            impl $crate::bindings::Guest for Exports {
                fn describe(settings: Option<String>) -> Result<String, String> {
                    let module = $crate::export::Module {
                        name: env!("CARGO_CRATE_NAME").replace('_', "-"),
                        summary: env!("CARGO_PKG_DESCRIPTION"),
                        phases: &[$(stringify!($phase)),+],
                    };
                    module.describe::<$policy>(settings).map_err(|error| error.to_string())
                }

                fn mutate() -> Result<$crate::bindings::Verdict, String> {
                    $crate::export::run(<$policy as $crate::Policy>::mutate)
                }

                fn validate() -> Result<$crate::bindings::Verdict, String> {
                    $crate::export::run(<$policy as $crate::Policy>::validate)
                }
            }

            $crate::bindings::export_bindings!(Exports with_types_in $crate::bindings);
        };
    };
}

/// What the macro knows of a module.
pub struct Module {
    pub name: String,
    pub summary: &'static str,
    pub phases: &'static [&'static str],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Description<'a> {
    name: &'a str,
    summary: &'a str,
    phases: &'a [&'a str],
    rules: Vec<Rule>,
    #[serde(skip_serializing_if = "Option::is_none")]
    settings_schema: Option<schemars::Schema>,
}

impl Module {
    pub fn describe<P: Policy>(&self, settings: Option<String>) -> Result<String> {
        // The host takes the schema from the first call, which has no settings.
        let needs_schema = settings.is_none() && takes_settings::<P>();
        let rules = match settings {
            Some(settings) => {
                let policy: P = parse(&settings)?;
                policy.check()?;
                policy.rules()
            }
            None => P::RULES.to_vec(),
        };
        Ok(serde_json::to_string(&Description {
            name: &self.name,
            summary: self.summary,
            phases: self.phases,
            rules,
            settings_schema: needs_schema.then(settings_schema::<P>),
        })?)
    }
}

pub fn run<P: Policy>(phase: impl FnOnce(&P) -> Result<Verdict>) -> Result<types::Verdict, String> {
    let settings = read::get(&crate::settings().0).unwrap_or_default();
    match parse(&settings).and_then(|policy| phase(&policy)) {
        Ok(Verdict::Allow) => Ok(types::Verdict::Allow),
        Ok(Verdict::Deny { message, fields }) => Ok(types::Verdict::Deny(types::Denial {
            message,
            fields: fields.into_iter().map(|field| field.0).collect(),
        })),
        Err(error) => Err(error.to_string()),
    }
}

fn takes_settings<P>() -> bool {
    size_of::<P>() > 0
}

fn parse<P: Policy>(settings: &str) -> Result<P> {
    // The host sends `{}` for no settings, while serde reads a unit struct from `null`.
    if !takes_settings::<P>()
        && let Ok(unit) = serde_json::from_str("null")
    {
        return Ok(unit);
    }
    Ok(crate::json::parse(settings)?)
}
