//! The CNCF layout for Wasm artifacts: a manifest, a config, and the component as the one layer.

use std::collections::BTreeMap;

use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciManifest};
use serde_json::json;
use wasmparser::{Parser, Payload};

use crate::Error;
use crate::digest::Digest;

const CONFIG: &str = "application/vnd.wasm.config.v0+json";
const LAYER: &str = "application/wasm";

/// Readers want a time. A fixed one gives the same module the same digest, so its signatures hold.
const CREATED: &str = "1970-01-01T00:00:00Z";

pub(crate) struct Artifact {
    pub manifest: Vec<u8>,
    pub blobs: [(Digest, Vec<u8>); 2],
}

impl Artifact {
    pub(crate) fn new(
        component: Vec<u8>,
        annotations: &BTreeMap<String, String>,
    ) -> Result<Self, Error> {
        let (imports, exports) = interface(&component)
            .map_err(|error| Error::Refused(format!("the module is not valid: {error}")))?;
        let layer_digest = Digest::of(&component);
        let config = json!({
            "created": CREATED,
            "architecture": "wasm",
            "os": "wasip2",
            "layerDigests": [layer_digest.to_string()],
            "component": {"imports": imports, "exports": exports},
        });
        let config = config.to_string().into_bytes();
        let config_digest = Digest::of(&config);
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": OCI_IMAGE_MEDIA_TYPE,
            "config": {"mediaType": CONFIG, "digest": config_digest.to_string(), "size": config.len()},
            "layers": [{"mediaType": LAYER, "digest": layer_digest.to_string(), "size": component.len()}],
            "annotations": annotations,
        });
        Ok(Self {
            manifest: manifest.to_string().into_bytes(),
            blobs: [(layer_digest, component), (config_digest, config)],
        })
    }
}

/// The layer of a manifest that holds the module.
pub(crate) fn module_layer(manifest: &[u8]) -> Result<OciDescriptor, Error> {
    let layers = match serde_json::from_slice(manifest) {
        Ok(OciManifest::Image(manifest)) => manifest.layers,
        Ok(OciManifest::ImageIndex(_)) => Vec::new(),
        Err(_) => {
            return Err(Error::garbled(
                "the registry",
                "something that is not a manifest",
            ));
        }
    };
    let mut modules = layers.into_iter().filter(|it| it.media_type == LAYER);
    match (modules.next(), modules.next()) {
        (Some(layer), None) => Ok(layer),
        _ => Err(Error::Refused(format!(
            "it is not a Wasm artifact, which has one {LAYER} layer: make one with `wasmit push`"
        ))),
    }
}

/// The names that the outermost component imports and exports.
fn interface(component: &[u8]) -> wasmparser::Result<(Vec<&str>, Vec<&str>)> {
    let (mut imports, mut exports, mut depth) = (Vec::new(), Vec::new(), 0);
    for payload in Parser::new(0).parse_all(component) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    imports.push(import?.name.name);
                }
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    Ok((imports, exports))
}
