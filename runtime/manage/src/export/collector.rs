//! OTLP over HTTP, in protobuf. Nothing that a collector says is shown or kept, since it could repeat a header.

use crate::sharing::{download, transport};
use bytes::Bytes;
use opentelemetry_proto::tonic::collector::logs::v1::{ExportLogsServiceRequest, ExportLogsServiceResponse};
use prost::Message;
use reqwest::header::{self, CONTENT_TYPE, HeaderMap, HeaderName};
use reqwest::{Client, Response, StatusCode, Url};
use std::time::Duration;
use tenter_core::config::{Export, HeaderValue, MAX_CONFIG_BYTES};
use tenter_core::paths::AbsolutePath;
use tenter_core::text_file;
use tenter_host::Folders;
use tenter_host::internals::{files, with_causes};

const PROTOBUF: &str = "application/x-protobuf";
/// For one request and its answer.
const MAX_TIME: Duration = Duration::from_secs(60);

pub struct Collector {
    client: Client,
    url: Url,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the collector takes not even one record, as too large. Raise its limit")]
    TooLarge,
    #[error("the collector answered {0}. Check the `headers` of [export]")]
    NotLetIn(StatusCode),
    #[error("the collector answered {0}")]
    Status(StatusCode),
    #[error("the answer is not a collector's. Check `otlp`, and any proxy on the way")]
    NotOtlp,
    #[error("{0}")]
    Unreachable(String),
}

impl Collector {
    pub fn new(export: &Export, config_file: &AbsolutePath, folders: &Folders) -> Result<Self, String> {
        let mut headers = HeaderMap::new();
        for (name, written) in &export.headers {
            let text = text_of(written, config_file, folders).map_err(|cause| format!("the header {name} {cause}"))?;
            let unfit = || format!("the header {name} has a line break, or another character that HTTP forbids");
            let mut value = header::HeaderValue::from_str(text.trim()).map_err(|_| unfit())?;
            value.set_sensitive(true);
            headers.insert(HeaderName::try_from(name).map_err(|_| unfit())?, value);
        }
        let client = transport::client_for(&export.url).default_headers(headers).timeout(MAX_TIME).build();
        Ok(Self { client: client.map_err(|error| with_causes(&error))?, url: export.url.clone() })
    }

    /// Returns how many of the records it has rejected for good.
    pub async fn send(&self, request: &ExportLogsServiceRequest) -> Result<u64, Refusal> {
        let body = Bytes::from(request.encode_to_vec());
        let mut retries = 0;
        loop {
            let post = self.client.post(self.url.clone()).header(CONTENT_TYPE, PROTOBUF).body(body.clone());
            let response =
                post.send().await.map_err(|error| Refusal::Unreachable(with_causes(&error.without_url())))?;
            if let Some(pause) = transport::pause_for(&response, retries) {
                tokio::time::sleep(pause).await;
                retries += 1;
                continue;
            }
            return match response.status() {
                status if status.is_success() => rejected_in(response).await.ok_or(Refusal::NotOtlp),
                StatusCode::PAYLOAD_TOO_LARGE => Err(Refusal::TooLarge),
                status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => Err(Refusal::NotLetIn(status)),
                status => Err(Refusal::Status(status)),
            };
        }
    }
}

/// `None` for what is no collector's answer, such as a login page. Some vendors answer in JSON, or with nothing.
async fn rejected_in(response: Response) -> Option<u64> {
    let media_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media_type = media_type.unwrap_or_default().to_lowercase();
    let body = download::document(response).await.ok()?;
    if media_type.contains("protobuf") {
        let partial = ExportLogsServiceResponse::decode(body.as_slice()).ok()?.partial_success;
        partial.map_or(0, |partial| partial.rejected_log_records).try_into().ok()
    } else if media_type.starts_with("application/json") && !body.is_empty() {
        let answer: serde_json::Map<_, _> = serde_json::from_slice(&body).ok()?;
        let count = answer.get("partialSuccess").map(|partial| &partial["rejectedLogRecords"]);
        let count = count.and_then(|count| count.as_u64().or_else(|| count.as_str()?.parse().ok()));
        answer.keys().all(|key| key == "partialSuccess").then_some(count.unwrap_or(0))
    } else {
        (body.is_empty() && !media_type.contains("html")).then_some(0)
    }
}

/// The error reads on from the header's name.
fn text_of(written: &HeaderValue, config_file: &AbsolutePath, folders: &Folders) -> Result<String, String> {
    match written {
        HeaderValue::Text(text) => Ok(text.clone()),
        HeaderValue::Variable(name) => files::variable(name).ok_or(format!("needs the variable {name}; set it")),
        HeaderValue::File(file) => {
            let path = config_file.parent().locate(file, folders.home.as_deref());
            let text = files::read_text(&path, MAX_CONFIG_BYTES).map_err(|error| format!("needs {path}: {error}"))?;
            Ok(text_file::without_bom(&text.ok_or(format!("needs {path}, which does not exist"))?).into())
        }
    }
}
