//! What the proxy does with each message. Only `tools/call` and its response are touched.

use crate::session::Session;
use std::collections::HashMap;
use std::io::{PipeWriter, Write};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::task::{Context, Waker};
use std::time::{Duration, Instant};
use tenter_core::agents::mcp::{self, AGENT};
use tenter_core::json::{Json, Object};
use tenter_core::{Event, EventKind, Outcome, Remark, Verdict};
use tenter_host::{Policy, Project, Report, Runtime};
use tokio::sync::RwLock;

/// How soon a change to the config takes effect.
const RELOAD: Duration = Duration::from_secs(1);

pub struct Proxy {
    runtime: Runtime,
    policy: Mutex<(Arc<Policy>, Instant)>,
    session: String,
    server_name: OnceLock<String>,
    to_server: Mutex<Option<PipeWriter>>,
    /// By request id.
    calls: Mutex<HashMap<String, Call>>,
    /// Held for reading by each message whose hooks are still running.
    busy: Arc<RwLock<()>>,
}

enum Call {
    /// Its hooks have not decided yet.
    Waiting,
    /// With the context that they gave, which goes with the result.
    Sent(Arc<Event>, Vec<Remark>),
    /// The client has had an error for it, since its result could not be read.
    Refused,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

/// The same id may be spelled in more than one way.
fn key(id: &Json) -> String {
    let number = id.get::<i128>().map(|whole| whole.to_string()).or_else(|| Some(id.get::<f64>()?.to_string()));
    number.unwrap_or_else(|| format!("\"{}", id.to_text()))
}

impl Proxy {
    pub fn new(Session { policy, runtime }: Session, name: Option<String>, to_server: PipeWriter) -> Self {
        let (policy, to_server, server_name) = (
            Mutex::new((Arc::new(policy), Instant::now())),
            Mutex::new(Some(to_server)),
            name.map(OnceLock::from).unwrap_or_default(),
        );
        Self {
            runtime,
            policy,
            session: crate::child::session_id(),
            server_name,
            to_server,
            calls: Mutex::default(),
            busy: Arc::default(),
        }
    }

    pub async fn announce(&self, name: &str) {
        self.fire(AGENT.blank_event(Some(name)), |_| {}).await;
    }

    /// Waits until no message is with the hooks.
    pub async fn settle(&self) {
        drop(self.busy.write().await);
    }

    pub async fn close_server(&self) {
        self.settle().await;
        lock(&self.to_server).take();
    }

    pub fn take_from_client(self: &Arc<Self>, line: Vec<u8>) {
        if let Some(messages) = batch(&line) {
            return messages.into_iter().for_each(|message| self.take_from_client(message));
        }
        let Ok(message) = Object::from_bytes(line.clone()) else {
            // A more lenient server might still read it as a call.
            return match String::from_utf8_lossy(&line).replace('\\', "").contains("tools/call") {
                true => refuse_unreadable("call", None),
                false => self.to_server(&line),
            };
        };
        match message.get::<String>("method").as_deref() {
            Some("tools/call") => {
                let id = message.member("id").map(key);
                lock(&self.calls).extend(id.clone().map(|id| (id, Call::Waiting)));
                self.start(self.clone().call(id, line));
            }
            Some("notifications/cancelled") => {
                // A call that the server has not had yet is never sent.
                let (id, mut calls) = (
                    message.object("params").and_then(|parameters| parameters.member("requestId").map(key)),
                    lock(&self.calls),
                );
                calls.retain(|known, call| Some(known) != id.as_ref() || !matches!(call, Call::Waiting));
                drop(calls);
                self.to_server(&line);
            }
            _ => self.to_server(&line),
        }
    }

    pub fn take_from_server(self: &Arc<Self>, line: Vec<u8>) {
        if let Some(messages) = batch(&line) {
            return messages.into_iter().for_each(|message| self.take_from_server(message));
        }
        let Ok(message) = Object::from_bytes(line.clone()) else { return self.take_unreadable(&line) };
        let id = message.member("id").filter(|_| message.member("method").is_none());
        let call = id.and_then(|id| lock(&self.calls).remove(&key(id)));
        match call {
            Some(Call::Sent(call, contexts)) => return self.start(self.clone().respond(call, contexts, message, line)),
            Some(Call::Refused) => return,
            _ => {}
        }
        if self.server_name.get().is_none()
            && let Some(name) = message.object("result").and_then(|result| result.object("serverInfo")?.get("name"))
        {
            let _ = self.server_name.set(name);
        }
        to_client(&line);
    }

    /// A more lenient client might read it as a result, which the hooks would not have seen. Plain logging passes.
    fn take_unreadable(&self, line: &[u8]) {
        let (text, mut calls) = (String::from_utf8_lossy(line), lock(&self.calls));
        let is_sent = |call: &Call| matches!(call, Call::Sent(..));
        let is_like_a_response = text.contains('{') && ["\"result\"", "\"error\""].iter().any(|key| text.contains(key));
        if !is_like_a_response || !calls.values().any(is_sent) || !self.policy().may_withhold() {
            drop(calls);
            return to_client(line);
        }
        let mut ids = text.split("\"id\"").skip(1).filter_map(|rest| {
            let mut values = serde_json::Deserializer::from_str(rest.trim_start().strip_prefix(':')?).into_iter();
            values.next()?.ok().map(|id: serde_json::Value| Json::of(&id))
        });
        let id = ids.find(|id| calls.get(&key(id)).is_some_and(is_sent));
        calls.extend(id.iter().map(|id| (key(id), Call::Refused)));
        drop(calls);
        refuse_unreadable("result", id);
    }

    fn start(&self, work: impl Future<Output = ()> + Send + 'static) {
        let busy = self.busy.clone().try_read_owned();
        let mut work = Box::pin(async move {
            work.await;
            drop(busy);
        });
        if work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
            tokio::spawn(work);
        }
    }

    async fn call(self: Arc<Self>, id: Option<String>, line: Vec<u8>) {
        match AGENT.decode(line.clone(), None) {
            Ok(mut event) => {
                event
                    .tool
                    .iter_mut()
                    .flat_map(|tool| &mut tool.mcp)
                    .for_each(|tool| tool.server = self.server_name.get().cloned());
                self.fire(event, |report| self.pass_on(id, &line, report)).await
            }
            Err(bad) => self.pass_on(id, &line, &self.runtime.refuse(&self.policy(), *bad.event, &bad.cause)),
        }
    }

    fn pass_on(&self, id: Option<String>, line: &[u8], report: &Report) {
        let (is_denied, contexts) = (report.outcome.verdict >= Verdict::Deny, report.outcome.contexts.clone());
        if let Some(id) = id {
            let mut calls = lock(&self.calls);
            if calls.remove(&id).is_none() {
                return;
            }
            calls.extend((!is_denied).then(|| (id, Call::Sent(report.event.clone(), contexts))));
        }
        match (is_denied, &report.outcome.input) {
            (true, _) => to_client(report.event.reply(&report.outcome).stdout.as_bytes()),
            (false, Some(_)) => self.to_server(report.event.reply(&report.outcome).stdout.as_bytes()),
            (false, None) => self.to_server(line),
        }
    }

    async fn respond(
        self: Arc<Self>,
        call: Arc<Event>,
        mut contexts: Vec<Remark>,
        response: Object,
        mut line: Vec<u8>,
    ) {
        if !contexts.is_empty() || self.policy().listens_to(EventKind::PostTool) {
            let send = |Report { event, outcome, .. }: &Report| {
                contexts.extend_from_slice(&outcome.contexts);
                if outcome.output.is_some() || !contexts.is_empty() {
                    line = event.reply(&Outcome { contexts, ..outcome.clone() }).stdout.into();
                }
                to_client(&line);
            };
            self.fire(mcp::after(&call, "result", &response), send).await;
        } else {
            to_client(&line);
        }
        if self.policy().listens_to(EventKind::PostResponse)
            && let Ok(sent) = Object::from_bytes(line)
        {
            self.fire(mcp::after(&call, "response", &sent), |_| {}).await;
        }
    }

    async fn fire(&self, event: Event, act: impl FnOnce(&Report)) {
        let event = Event { session: self.session.clone(), ..event };
        let report = self.runtime.dispatch_and_act(&self.policy(), event, act).await;
        report.outcome.notice().into_iter().for_each(|notice| anstream::eprintln!("{notice}"));
    }

    fn policy(&self) -> Arc<Policy> {
        let mut loaded = lock(&self.policy);
        if loaded.1.elapsed() > RELOAD {
            *loaded = (
                Arc::new(Policy::discover(Project::find(&loaded.0.project.start), self.runtime.folders())),
                Instant::now(),
            );
        }
        loaded.0.clone()
    }

    /// A side that has gone away is noticed by the thread that reads from it.
    fn to_server(&self, message: &[u8]) {
        let _ = lock(&self.to_server).as_mut().map(|server| server.write_all(&terminated(message)));
    }
}

fn refuse_unreadable(what: &str, id: Option<Json>) {
    let error = serde_json::json!({ "code": -32700, "message": format!("tenter cannot read this {what}: it is not valid JSON") });
    to_client(serde_json::json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string().as_bytes());
}

fn to_client(message: &[u8]) {
    let _ = std::io::stdout().lock().write_all(&terminated(message));
}

fn terminated(message: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    if message.ends_with(b"\n") { message.into() } else { [message, b"\n"].concat().into() }
}

/// The messages of a batch, which are then handled as if each had come alone.
fn batch(line: &[u8]) -> Option<Vec<Vec<u8>>> {
    let messages = Json::parse(String::from_utf8_lossy(line.trim_ascii_start().starts_with(b"[").then_some(line)?))
        .ok()?
        .array()?;
    let is_batch = !messages.is_empty() && messages.iter().all(|message| message.as_str().starts_with('{'));
    is_batch.then(|| messages.iter().map(|message| message.as_str().into()).collect())
}
