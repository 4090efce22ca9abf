//! Test suites: `*.test.yaml` files of objects, and what policies must do with them.

mod expectation;
mod find;
mod format;
mod update;
mod yaml_edit;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use wasmit_admission::PolicySet;
use wasmit_document::Value;
use wasmit_modules::manifest::{self, Document};
use wasmit_modules::{Loaded, Loader};

pub use self::expectation::Problem;
use self::expectation::compare_verdict;
pub use self::find::find;
use self::format::{Case, Source, SuiteFile};
use crate::{Client, FileContext, Prediction, Simulator, Submission, kinds, read_objects};

pub struct Suite {
    path: PathBuf,
    document: Document,
    file: SuiteFile,
}

pub struct CaseResult {
    pub name: String,
    pub location: String,
    pub status: Status,
    pub problems: Vec<Problem>,
    /// What policies printed, each line after the policy's name.
    pub log: String,
    /// The files that an update changed.
    pub written: Vec<PathBuf>,
    pub duration: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed,
    Updated,
}

impl Suite {
    pub fn read(path: &Path) -> Result<Self> {
        let documents = manifest::read(path)?.collect::<Result<Vec<_>, _>>()?;
        let Ok([document]) = <[Document; 1]>::try_from(documents) else {
            bail!("{}: a suite is one YAML document", path.display());
        };
        Ok(Self {
            path: path.to_owned(),
            file: SuiteFile::read(&document)?,
            document,
        })
    }

    /// Runs the cases whose name holds `filter`. With `update`, what happened is written into the
    /// suite for each case that failed or expected nothing. A suite with no cases fails.
    ///
    /// A case that cannot run is an error and ends the run. Those before it are in `results`, and
    /// may have been updated. `files` gets the manifests and modules of the policies that ran.
    pub async fn run(
        &self,
        loader: &Loader,
        filter: Option<&str>,
        update: bool,
        results: &mut Vec<CaseResult>,
        files: &mut BTreeSet<PathBuf>,
    ) -> Result<()> {
        if self.file.cases.is_empty() {
            results.push(CaseResult {
                name: "the suite runs a case".to_owned(),
                location: self.document.location("/cases").to_string(),
                status: Status::Failed,
                problems: vec![Problem::new("it has none")],
                log: String::new(),
                written: Vec::new(),
                duration: Duration::ZERO,
            });
        }
        let mut shared_policies = None;
        let cases = self.file.cases.iter().enumerate();
        for (index, case) in
            cases.filter(|(_, case)| case.name.contains(filter.unwrap_or_default()))
        {
            let pointer = format!("/cases/{index}");
            let policies = match (&case.policies, &shared_policies) {
                (Some(own), _) => {
                    self.load(loader, own, &format!("{pointer}/policies"), files)
                        .await?
                }
                (None, Some(shared)) => Arc::clone(shared),
                (None, None) => {
                    let shared = self.load(loader, &self.file.policies, "/policies", files);
                    shared_policies.insert(shared.await?).clone()
                }
            };
            let location = self.document.location(&pointer).to_string();
            let result = self.run_case(index, policies, update, &location).await;
            results.push(result.with_context(|| format!("{location}: {}", case.name))?);
        }
        Ok(())
    }

    async fn run_case(
        &self,
        index: usize,
        policies: Arc<PolicySet>,
        update: bool,
        location: &str,
    ) -> Result<CaseResult> {
        let case = &self.file.cases[index];
        let started = Instant::now();
        let prediction = self.predict(case, policies).await?;
        let mut problems = self.compare(
            case.expect.as_ref().unwrap_or(&Default::default()),
            &prediction,
        );
        let mut status = if problems.is_empty() {
            Status::Passed
        } else {
            Status::Failed
        };
        let mut written = Vec::new();
        if update && (status == Status::Failed || case.expect.is_none()) {
            written = self.update(index, &prediction)?;
            status = Status::Updated;
            // A verdict that has changed is worth a look, where a changed object is routine.
            let flipped =
                (case.expect.as_ref()).filter(|it| it.denied.is_some() == prediction.is_allowed());
            problems = Vec::from_iter(
                flipped.and_then(|it| compare_verdict(it.denied.as_deref(), &prediction)),
            );
        }
        let mut log = String::new();
        for admission in prediction.admissions() {
            for run in admission.runs() {
                log.extend(
                    admission
                        .printed(run)
                        .lines()
                        .map(|line| format!("[{}] {line}\n", run.policy)),
                );
            }
        }
        let (name, location) = (case.name.clone(), location.to_owned());
        Ok(CaseResult {
            name,
            location,
            status,
            problems,
            log,
            written,
            duration: started.elapsed(),
        })
    }

    async fn predict(&self, case: &Case, policies: Arc<PolicySet>) -> Result<Prediction> {
        let defaults = Client::default();
        let client = Client {
            namespace: case.namespace.clone().unwrap_or(defaults.namespace),
            user: case.user.clone().unwrap_or(defaults.user),
            groups: case.groups.clone(),
        };
        let mut objects = Vec::new();
        for source in self.file.context.iter().chain(&case.context) {
            objects.extend(self.objects(source)?);
        }
        let simulator = Simulator::new(policies, FileContext::new(&objects, &client.namespace));
        let submission = Submission {
            object: case
                .object
                .as_ref()
                .map(|source| self.object(source))
                .transpose()?,
            old: case
                .old
                .as_ref()
                .map(|source| self.object(source))
                .transpose()?,
            sub_resource: case.sub_resource.clone(),
            client,
        };
        for object in submission.object.iter().chain(&submission.old) {
            kinds::check_defined(object, &[&simulator.context.catalog])?;
        }
        let prediction = simulator.predict(&submission).await?;
        prediction.ensure_context()?;
        Ok(prediction)
    }

    async fn load(
        &self,
        loader: &Loader,
        sources: &[Source],
        pointer: &str,
        files: &mut BTreeSet<PathBuf>,
    ) -> Result<Arc<PolicySet>> {
        let location = || self.document.location(pointer).to_string();
        let mut documents = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let Source::Path(path) = source else {
                documents.extend(self.document.part(&format!("{pointer}/{index}")));
                continue;
            };
            for file in manifest::files(&[self.resolve(path)]).with_context(location)? {
                for document in manifest::read(&file).with_context(location)? {
                    documents.push(document?);
                }
            }
        }
        let loaded = loader.load_documents(&documents).await;
        files.extend(Loaded::files_of(&loaded).iter().cloned());
        let loaded = loaded?;
        ensure!(
            !loaded.set.policies().is_empty(),
            "{}: there is no policy to test",
            location()
        );
        Ok(Arc::new(loaded.set))
    }

    fn objects(&self, source: &Source) -> Result<Vec<Value>> {
        match source {
            Source::Path(path) => read_objects(&[self.resolve(path)]),
            Source::Inline(object) => {
                kinds::check(object)?;
                Ok(vec![object.clone()])
            }
        }
    }

    fn object(&self, source: &Source) -> Result<Value> {
        match <[Value; 1]>::try_from(self.objects(source)?) {
            Ok([object]) => Ok(object),
            Err(objects) => bail!(
                "a case takes one object, and its file holds {}",
                objects.len()
            ),
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path)
    }
}
