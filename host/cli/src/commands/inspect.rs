//! `wasmit inspect`: what a module says about itself.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use serde_json::Value;
use wasmit_admission::Description;
use wasmit_api::Rule;

use super::Format;
use crate::registries;
use crate::terminal::{FAINT, STRONG, indented, paint, plain, print_json};

/// A schema may refer to itself.
const MAX_DEPTH: usize = 6;

const EXAMPLES: &str = "\
Examples:
  wasmit inspect builtin:image-registry
  wasmit inspect policy.wasm
  wasmit inspect -o json oci://registry.example.com/policies/team-label:1.0.0";

/// Show a module's description, default match and settings
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// builtin:NAME, a .wasm file, or an oci:// reference
    module: String,

    /// JSON holds the whole schema of the settings
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,

    #[command(flatten)]
    registries: registries::Args,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let loader = args.registries.loader(Default::default())?;
    let description = loader.describe(&args.module).await?;
    match args.output {
        Format::Json => print_json(&description)?,
        Format::Text => write_description(&mut anstream::stdout(), &args.module, &description)?,
    }
    Ok(ExitCode::SUCCESS)
}

pub fn phases(description: &Description) -> String {
    description
        .phases
        .iter()
        .map(|phase| phase.as_str())
        .collect::<Vec<_>>()
        .join(", ")
}

fn write_description(
    out: &mut impl Write,
    module: &str,
    description: &Description,
) -> io::Result<()> {
    writeln!(out, "{} ({})", paint(STRONG, module), phases(description))?;
    write!(out, "{}", indented("", &description.summary))?;
    writeln!(out, "\n{}", paint(STRONG, "Matches by default"))?;
    if description.rules.is_empty() {
        writeln!(out, "  nothing: a policy has to give spec.match.rules")?;
    }
    for rule in &description.rules {
        writeln!(out, "  {}", plain(rule_text(rule)))?;
    }
    writeln!(out, "\n{}", paint(STRONG, "Settings"))?;
    match &description.settings_schema {
        Some(root) if root.get("properties").is_some() => write_fields(out, root, root, 1),
        _ => writeln!(out, "  none"),
    }
}

fn rule_text(rule: &Rule) -> String {
    let operations: Vec<_> = rule
        .operations
        .iter()
        .map(|operation| operation.as_str())
        .collect();
    let groups: Vec<_> = rule
        .api_groups
        .iter()
        .map(|it| if it.is_empty() { "core" } else { it })
        .collect();
    let (resources, versions) = (rule.resources.join(", "), rule.api_versions.join(", "));
    format!(
        "{} of {resources} ({} {versions})",
        operations.join(", "),
        groups.join(", ")
    )
}

fn write_fields(
    out: &mut impl Write,
    root: &Value,
    schema: &Value,
    depth: usize,
) -> io::Result<()> {
    let margin = "  ".repeat(depth);
    let fields = schema["properties"]
        .as_object()
        .filter(|_| depth <= MAX_DEPTH);
    for (name, field) in fields.into_iter().flatten() {
        let resolved = resolve(root, field);
        let mut facts = type_text(root, resolved, depth);
        if schema["required"]
            .as_array()
            .is_some_and(|names| names.iter().any(|it| it == name))
        {
            facts += ", required";
        }
        let is_telling =
            |default: &&Value| !matches!(&*default.to_string(), "null" | "[]" | "{}" | "\"\"");
        if let Some(default) = field.get("default").filter(is_telling) {
            facts += &format!(", default {default}");
        }
        writeln!(
            out,
            "{margin}{} {}",
            paint(STRONG, name),
            paint(FAINT, format_args!("({facts})"))
        )?;
        let text = field["description"]
            .as_str()
            .or(resolved["description"].as_str());
        write!(
            out,
            "{}",
            indented(&format!("{margin}    "), text.unwrap_or_default())
        )?;
        let inner = resolved
            .get("items")
            .map_or(resolved, |items| resolve(root, items));
        write_fields(out, root, inner, depth + 1)?;
    }
    Ok(())
}

/// Looks through a reference, and through the wrapper that makes a field optional.
fn resolve<'a>(root: &'a Value, schema: &'a Value) -> &'a Value {
    let schema = match schema["anyOf"].as_array().map(Vec::as_slice) {
        Some([inner, null]) if null["type"] == "null" => inner,
        _ => schema,
    };
    let pointer = schema["$ref"]
        .as_str()
        .and_then(|reference| reference.strip_prefix('#'));
    pointer
        .and_then(|pointer| root.pointer(pointer))
        .unwrap_or(schema)
}

fn type_text(root: &Value, schema: &Value, depth: usize) -> String {
    let inner = |schema| type_text(root, resolve(root, schema), depth + 1);
    let word = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let words = |value: &Value| match value {
        Value::Array(all) => all
            .iter()
            .map(word)
            .filter(|it| it != "null")
            .collect::<Vec<_>>()
            .join(" | "),
        one => word(one),
    };
    if depth > MAX_DEPTH {
        "any".to_owned()
    } else if let Some(items) = schema.get("items") {
        format!("list of {}", inner(items))
    } else if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        choices.iter().map(inner).collect::<Vec<_>>().join(" | ")
    } else if schema["format"] == "cel" {
        "CEL".to_owned()
    } else {
        ["enum", "const", "type"]
            .iter()
            .find_map(|key| schema.get(key))
            .map_or("any".to_owned(), words)
    }
}
