//! Every metric's name, type, labels and meaning, from which the manual's page is made.

use prometheus::core::Collector;

use super::{Metrics, SetMetrics};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct MetricDescription {
    pub name: String,
    /// `counter`, `gauge` or `histogram`.
    pub kind: String,
    pub labels: Vec<String>,
    pub help: String,
}

/// wasmit's own metrics, by name.
pub fn describe_metrics() -> Vec<MetricDescription> {
    let collectors = Metrics::new()
        .collectors
        .into_iter()
        .chain(SetMetrics::samples());
    let mut all: Vec<_> = collectors.map(|collector| describe(&*collector)).collect();
    all.retain(|metric| metric.name.starts_with("wasmit_"));
    all.sort();
    all
}

fn describe(collector: &dyn Collector) -> MetricDescription {
    let (description, family) = (collector.desc()[0], &collector.collect()[0]);
    let fixed = description
        .const_label_pairs
        .iter()
        .map(|pair| pair.name().to_owned());
    MetricDescription {
        name: description.fq_name.clone(),
        kind: format!("{:?}", family.get_field_type()).to_lowercase(),
        labels: fixed
            .chain(description.variable_labels.iter().cloned())
            .collect(),
        help: description.help.clone(),
    }
}
