//! A journal record as an OTLP log. The names are OpenTelemetry's where it has one.

use super::batch::Batch;
use super::projects::KnownProjects;
use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{AnyValue, ArrayValue, InstrumentationScope, KeyValue, KeyValueList};
use opentelemetry_proto::tonic::logs::v1::{LogRecord, ResourceLogs, ScopeLogs, SeverityNumber};
use opentelemetry_proto::tonic::resource::v1::Resource;
use tenter_core::Verdict;
use tenter_core::config::{Content, Digest};
use tenter_core::decide::reason;
use tenter_host::internals::account;
use tenter_host::internals::journal::{Conclusion, Record, Run};

pub struct Logs<'a> {
    content: &'a [Content],
    resource: Resource,
}

#[derive(Default)]
struct Attributes(Vec<KeyValue>);

impl<'a> Logs<'a> {
    pub fn new(content: &'a [Content]) -> Self {
        let mut own = Attributes::default();
        own.text("service.name", "tenter");
        own.text("service.version", env!("CARGO_PKG_VERSION"));
        own.text("host.name", account::host_name());
        own.text("user.name", account::user_name());
        Self { content, resource: Resource { attributes: own.0, ..Resource::default() } }
    }

    pub fn request(&self, batch: &Batch, projects: &mut KnownProjects) -> ExportLogsServiceRequest {
        let mut log_records = Vec::from_iter(batch.first_after_loss.as_ref().map(|next| loss(batch.lost, next)));
        for record in &batch.records {
            log_records.push(self.log(record, projects.at(&record.project).remote.as_deref()));
        }
        let scope = InstrumentationScope { name: "tenter".into(), ..InstrumentationScope::default() };
        let scope_logs = vec![ScopeLogs { scope: Some(scope), log_records, ..ScopeLogs::default() }];
        let resource = Some(self.resource.clone());
        ExportLogsServiceRequest {
            resource_logs: vec![ResourceLogs { resource, scope_logs, ..ResourceLogs::default() }],
        }
    }

    fn log(&self, record: &Record, remote: Option<&str>) -> LogRecord {
        let mut all = Attributes(Vec::with_capacity(20));
        all.text("log.record.uid", uid(record));
        all.text("tenter.id", &record.id);
        all.text("session.id", &record.session);
        all.text("tenter.agent", &record.agent);
        all.text("tenter.event", record.event.to_string());
        all.text("tenter.project", &record.project);
        all.optional("tenter.remote", remote);
        all.optional("tenter.tool", record.tool.as_deref());
        all.text("tenter.verdict", record.verdict.to_string());
        let decisive = strictest(record, |run| !run.observed && run.allowed.is_none());
        all.describe("tenter", decisive);
        if let Some(observer) = strictest(record, |run| run.observed) {
            all.text("tenter.observed.verdict", observer.verdict.to_string());
            all.describe("tenter.observed", Some(observer));
        }
        if let Some((name, digest)) = pack_of(record, decisive.or(strictest(record, |run| run.observed))) {
            all.text("tenter.pack", name);
            all.text("tenter.pack.version", digest.to_string());
        }
        if record.packs.len() > 1 {
            all.list("tenter.packs", record.packs.iter().map(|(name, digest)| text(format!("{name}@{digest}"))));
        }
        all.list("tenter.hooks", record.hooks.iter().map(|run| self.hook(run)));
        self.add_content(record, &mut all);
        let has_failure = record.hooks.iter().any(|run| run.verdict == Conclusion::Failed);
        let severity = match record.verdict {
            _ if has_failure => SeverityNumber::Error,
            Verdict::Pass | Verdict::Approve => SeverityNumber::Info,
            _ => SeverityNumber::Warn,
        };
        log_at(record, "tenter.event", severity, format!("{} {}", record.event, record.verdict), all)
    }

    fn hook(&self, run: &Run) -> Value {
        let mut all = Attributes::default();
        all.text("name", &run.name);
        all.text("verdict", run.verdict.to_string());
        all.optional("rule", rule_of(run));
        all.optional("mode", run.observed.then_some("observe"));
        all.optional("overruled", run.allowed.map(|how| format!("{how:?}").to_lowercase()));
        if self.content.contains(&Content::Reasons) && !run.reason.is_empty() {
            all.text("reason", &run.reason);
        }
        Value::KvlistValue(KeyValueList { values: all.0 })
    }

    fn add_content(&self, record: &Record, all: &mut Attributes) {
        if self.content.contains(&Content::Paths) {
            all.list("tenter.paths", record.paths.iter().map(text));
        }
        if let Some(call) = record.call.as_ref().filter(|_| self.content.contains(&Content::Commands)) {
            let commands = call.subjects.iter().filter(|subject| !subject.kind.is_path() && !subject.text.is_empty());
            all.list("tenter.commands", commands.map(|subject| text(&subject.text)));
        }
    }
}

impl Attributes {
    fn add(&mut self, key: impl Into<String>, value: Value) {
        self.0.push(KeyValue { key: key.into(), value: Some(AnyValue { value: Some(value) }), ..KeyValue::default() });
    }

    fn text(&mut self, key: impl Into<String>, value: impl Into<String>) {
        self.add(key, text(value));
    }

    fn optional(&mut self, key: impl Into<String>, value: Option<impl Into<String>>) {
        if let Some(value) = value {
            self.text(key, value);
        }
    }

    fn list(&mut self, key: &str, items: impl Iterator<Item = Value>) {
        let values = Vec::from_iter(items.map(|value| AnyValue { value: Some(value) }));
        if !values.is_empty() {
            self.add(key, Value::ArrayValue(ArrayValue { values }));
        }
    }

    fn describe(&mut self, prefix: &str, run: Option<&Run>) {
        if let Some(run) = run {
            self.text(format!("{prefix}.hook"), &run.name);
            self.optional(format!("{prefix}.rule"), rule_of(run));
        }
    }
}

fn text(value: impl Into<String>) -> Value {
    Value::StringValue(value.into())
}

/// A journal's ids are unique enough for one user, and not for a company.
fn uid(record: &Record) -> String {
    format!("{:016x}{}", record.time.as_nanosecond(), record.id)
}

fn rule_of(run: &Run) -> Option<&str> {
    reason::rule(&run.reason).filter(|_| run.verdict != Conclusion::Failed)
}

/// The first of those that said the most, unless all passed.
fn strictest(record: &Record, counts: fn(&Run) -> bool) -> Option<&Run> {
    let weight = |run: &Run| match run.verdict {
        Conclusion::Decided(verdict) => (verdict, true),
        // It ranks below a hook that came to the event's verdict itself.
        _ if record.verdict >= Verdict::Ask || run.observed => (record.verdict.max(Verdict::Ask), false),
        _ => (Verdict::Pass, false),
    };
    let runs = record.hooks.iter().filter(|run| counts(run) && weight(run).0 > Verdict::Pass);
    runs.rev().max_by_key(|run| weight(run))
}

/// That of the hook, or else the first that was in force.
fn pack_of<'a>(record: &'a Record, run: Option<&Run>) -> Option<(&'a String, &'a Digest)> {
    let own =
        |run: &Run| record.packs.get_key_value(&run.name).or(record.packs.get_key_value(run.name.split(':').next()?));
    run.and_then(own).or(record.packs.first_key_value())
}

fn loss(count: u64, next: &Record) -> LogRecord {
    let mut all = Attributes::default();
    all.text("log.record.uid", format!("{}-lost", uid(next)));
    all.add("tenter.lost", Value::IntValue(count.try_into().unwrap_or(i64::MAX)));
    log_at(next, "tenter.lost", SeverityNumber::Error, format!("{count} records were gone before they were sent"), all)
}

fn log_at(record: &Record, name: &str, severity: SeverityNumber, body: String, attributes: Attributes) -> LogRecord {
    let time = record.time.as_nanosecond().try_into().unwrap_or(0);
    LogRecord {
        time_unix_nano: time,
        observed_time_unix_nano: time,
        event_name: name.into(),
        severity_number: severity.into(),
        severity_text: severity.as_str_name().trim_start_matches("SEVERITY_NUMBER_").into(),
        body: Some(AnyValue { value: Some(text(body)) }),
        attributes: attributes.0,
        ..LogRecord::default()
    }
}
