//! The bindings of the C and Go SDKs. wasmit generates them, so that authors need no generator.

use std::path::Path;

use anyhow::{Context, Result};
use wit_bindgen_core::wit_parser::{Resolve, WorldId};
use wit_bindgen_core::{Files, WorldGenerator};

use crate::{Language, Project, write};

const GO_INTERNAL: &str = "wasmit.dev/sdk/internal";

/// The other languages' toolchains make their own.
pub(crate) fn write_for(project: &Project) -> Result<()> {
    match project.language {
        Language::C => write_c(&project.sdk()),
        Language::Go => write_go(&project.sdk()),
        _ => Ok(()),
    }
}

/// The `policy` world, as the SDK in a project has it.
pub(crate) fn world(sdk: &Path) -> Result<(Resolve, WorldId)> {
    let (mut resolve, wit) = (Resolve::default(), sdk.join("wit"));
    let (package, _) = resolve
        .push_path(&wit)
        .with_context(|| format!("cannot read {}", wit.display()))?;
    let world = resolve.select_world(&[package], Some("policy"))?;
    Ok((resolve, world))
}

fn write_c(sdk: &Path) -> Result<()> {
    let options = wit_bindgen_c::Opts {
        no_object_file: true,
        ..Default::default()
    };
    for (name, text) in generate(sdk, options.build())? {
        write(&sdk.join("bindings").join(name), text)?;
    }
    Ok(())
}

fn write_go(sdk: &Path) -> Result<()> {
    let options = wit_bindgen_go::Opts {
        format: wit_bindgen_go::Format::False,
        pkg_name: Some(format!("{GO_INTERNAL}/bindings")),
        ..Default::default()
    };
    for (name, text) in generate(sdk, options.build())? {
        // The SDK has support packages of its own, whose allocator keeps clear of the collector.
        let text = text.replace("go.bytecodealliance.org/pkg", GO_INTERNAL);
        // The package that implements the exports is written by hand, so it lives elsewhere.
        let text = text.replace(
            &format!("\"{GO_INTERNAL}/bindings/exports/export_wit_world\""),
            &format!("export_wit_world \"{GO_INTERNAL}/exports\""),
        );
        write(&sdk.join("internal/bindings").join(name), text)?;
    }
    Ok(())
}

fn generate(sdk: &Path, mut generator: Box<dyn WorldGenerator>) -> Result<Vec<(String, String)>> {
    let (mut resolve, world) = world(sdk)?;
    let mut files = Files::default();
    generator.generate(&mut resolve, world, &mut files)?;
    files
        .iter()
        .map(|(name, bytes)| Ok((name.to_owned(), String::from_utf8(bytes.to_vec())?)))
        .collect()
}
