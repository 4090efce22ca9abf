//! The objects of a command's input, kept out of memory.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;
use tempfile::SpooledTempFile;
use wasmit_admission::object::text_at;
use wasmit_document::Value;
use wasmit_modules::manifest::{self, ManifestError, RawDocument};

use crate::{Catalog, FileContext, kinds};

/// Past this many bytes the objects move to an unnamed temporary file.
const IN_MEMORY: usize = 1 << 20;
const PARSED_AT_ONCE: usize = 128;

/// The whole input is read before any of it is admitted, because a Namespace may come after the
/// objects in it, and a broken file must not leave half an output for `kubectl apply`.
pub struct Manifests {
    /// For each object its location and its JSON, each ended by a zero byte, which neither holds.
    spool: SpooledTempFile,
    len: usize,
    /// The first object of each `apiVersion` and `kind`, with its location.
    samples: Vec<(String, Value)>,
    catalog: Catalog,
}

impl Manifests {
    /// Reads files, folders, and standard input for `-`.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let files = manifest::files(paths)?;
        crate::unrendered::refuse_sources(&files)?;
        let mut spool = BufWriter::new(SpooledTempFile::new(IN_MEMORY));
        let (mut len, mut catalog) = (0, Catalog::default());
        let (mut seen, mut samples) = (HashSet::new(), Vec::new());
        for_each_object(&files, |location, object| {
            len += 1;
            catalog.learn(&object);
            if seen.insert(["apiVersion", "kind"].map(|key| text_at(&object, &[key]).to_owned())) {
                samples.push((location.clone(), object.clone()));
            }
            write!(spool, "{location}\0{}\0", object.to_json())
                .context("cannot hold the input in a temporary file")
        })?;
        Ok(Self {
            spool: spool.into_inner()?,
            len,
            samples,
            catalog,
        })
    }

    /// Refuses a kind that seems to be a slip, unless the input itself, `context` or one of
    /// `objects` defines it.
    pub fn check_kinds(&self, context: &FileContext, objects: &[Value]) -> Result<()> {
        let mut supplied = self.catalog.clone();
        objects.iter().for_each(|object| supplied.learn(object));
        self.samples.iter().try_for_each(|(location, object)| {
            kinds::check_defined(object, &[&supplied, &context.catalog])
                .map_err(|error| anyhow!("{location}: {error}"))
        })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Each object with its location, from the first.
    pub(crate) fn replay(&mut self) -> Result<impl Iterator<Item = Result<(String, Value)>>> {
        self.spool.rewind()?;
        let mut parts = BufReader::new(&mut self.spool).split(0);
        let mut next = move || -> Result<String> {
            Ok(String::from_utf8(
                parts.next().context("the temporary file was cut short")??,
            )?)
        };
        Ok((0..self.len).map(move |_| Ok((next()?, Value::parse(&next()?)?))))
    }
}

/// As [`Manifests::read`], into memory.
pub fn read_objects(paths: &[PathBuf]) -> Result<Vec<Value>> {
    let mut objects = Vec::new();
    for_each_object(&manifest::files(paths)?, |_, object| {
        objects.push(object);
        Ok(())
    })?;
    Ok(objects)
}

/// Parses on all cores, and visits each object with its location in the order of the input.
fn for_each_object(
    files: &[PathBuf],
    mut visit: impl FnMut(String, Value) -> Result<()>,
) -> Result<()> {
    let mut documents = files
        .iter()
        .flat_map(|file| -> Box<dyn Iterator<Item = _>> {
            if file.as_os_str() == "-" {
                return Box::new(manifest::split("<stdin>", io::stdin()));
            }
            match manifest::split_file(file) {
                Ok(split) => Box::new(split),
                Err(error) => Box::new([Err(error)].into_iter()),
            }
        });
    loop {
        let chunk: Vec<_> = documents.by_ref().take(PARSED_AT_ONCE).collect();
        let is_last = chunk.len() < PARSED_AT_ONCE;
        // A few documents are not worth starting threads for.
        let parsed: Vec<_> = match is_last {
            true => chunk.into_iter().map(objects_of).collect(),
            false => chunk.into_par_iter().map(objects_of).collect(),
        };
        for objects in parsed {
            objects?
                .into_iter()
                .try_for_each(|(location, object)| visit(location, object))?;
        }
        if is_last {
            return Ok(());
        }
    }
}

/// The object of a document, or the items of a List.
fn objects_of(raw: Result<RawDocument, ManifestError>) -> Result<Vec<(String, Value)>> {
    let Some(document) = raw?.parse()? else {
        return Ok(Vec::new());
    };
    let start = document.location("");
    let is_list = text_at(&document.value, &["kind"]).ends_with("List");
    let objects = document
        .items()
        .into_iter()
        .enumerate()
        .map(|(index, item)| {
            kinds::check(&item.value)
                .map_err(|error| anyhow!("{}: {error}", item.location(&error.pointer)))?;
            // Finding an item's own line would parse the whole List again.
            let item_number = if is_list {
                format!(" item {}", index + 1)
            } else {
                String::new()
            };
            Ok((
                format!("{}:{}{item_number}", start.file.display(), start.line),
                item.value,
            ))
        });
    objects.collect()
}
