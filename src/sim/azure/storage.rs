//! One storage account: what Resource Manager says about it, and reading its blobs.
//!
//! As in Microsoft's emulator, the blobs are under a path that starts with the account's name.

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::json;

use super::{Azure, Reply, error, login, not_found, origin};
use crate::sim::{Request, Response, Sim};

/// The standard headers that Shared Key covers, in order.
const SIGNED: [&str; 11] = [
    "content-encoding",
    "content-language",
    "content-length",
    "content-md5",
    "content-type",
    "date",
    "if-modified-since",
    "if-match",
    "if-none-match",
    "if-unmodified-since",
    "range",
];

impl Azure {
    pub const STORAGE_GROUP: &str = "state";
    pub const STORAGE_ACCOUNT: &str = "demostate";
    pub const STORAGE_KEY: &str = "ZmFrZS1zdG9yYWdlLWtleQ==";
    pub const SAS_TOKEN: &str = "sv=2022-11-02&sp=r&sig=fake%2Bsignature%3D";

    pub(super) fn get_blob(&self, request: &Request) -> Reply {
        if request.header("x-ms-version").is_none() {
            return Err(refusal(400, "MissingRequiredHeader"));
        }
        if !self.may_read_blobs(request) {
            return Err(refusal(403, "AuthenticationFailed"));
        }
        let path = percent_decode_str(&request.path).decode_utf8_lossy();
        let blob = path.splitn(3, '/').nth(2).and_then(|name| self.blobs.get(name));
        blob.map(|contents| Response::text(200, contents))
            .ok_or_else(|| refusal(404, "BlobNotFound"))
    }

    fn may_read_blobs(&self, request: &Request) -> bool {
        match (request.token(), request.header("authorization")) {
            (Some(token), _) => {
                self.check_token(request).is_ok()
                    && login::claims(token)
                        .is_some_and(|it| it["aud"] == "https://storage.azure.com")
            }
            (None, Some(given)) => {
                request.header("x-ms-date").is_some() && given == shared_key(request)
            }
            (None, None) => request.param("sig") == Some("fake+signature="),
        }
    }
}

impl Sim<Azure> {
    pub fn put_blob(&self, container: &str, name: &str, contents: impl ToString) {
        self.with(|azure| azure.blobs.insert(format!("{container}/{name}"), contents.to_string()));
    }
}

/// None if the path, within a subscription, is not that of a storage account.
pub(super) fn manage(subscription: &str, path: &[&str], request: &Request) -> Option<Reply> {
    let [
        "resourcegroups",
        group,
        "providers",
        "microsoft.storage",
        "storageaccounts",
        name,
        rest @ ..,
    ] = path
    else {
        return None;
    };
    if request.param("api-version") != Some("2023-01-01") {
        return Some(Err(error(400, "InvalidApiVersionParameter", "The api-version is invalid.")));
    }
    let exists = [subscription, group, name]
        == [Azure::SUBSCRIPTION, Azure::STORAGE_GROUP, Azure::STORAGE_ACCOUNT];
    let body = match (request.verb.as_str(), rest) {
        ("GET", []) if exists => {
            let blob = format!("{}/{name}/", origin(request));
            json!({"name": name, "properties": {"primaryEndpoints": {"blob": blob}}})
        }
        ("POST", ["listkeys"]) if exists => {
            json!({"keys": [{"keyName": "key1", "value": Azure::STORAGE_KEY, "permissions": "FULL"}]})
        }
        _ => return Some(Err(not_found(&request.path))),
    };
    Some(Ok(Response::json(200, body)))
}

/// The `Authorization` that the account's key gives this request.
fn shared_key(request: &Request) -> String {
    let pairs = |pairs: &[(String, String)], prefix: &str| {
        let mut pairs: Vec<_> =
            pairs.iter().map(|(name, value)| (name.to_lowercase(), value.clone())).collect();
        pairs.retain(|(name, _)| name.starts_with(prefix));
        pairs.sort();
        pairs.into_iter().map(|(name, value)| format!("{name}:{value}"))
    };
    let mut lines = vec![request.verb.clone()];
    lines.extend(SIGNED.map(|name| request.header(name).unwrap_or_default().to_owned()));
    lines.extend(pairs(&request.headers, "x-ms-"));
    lines.push(format!("/{}{}", Azure::STORAGE_ACCOUNT, request.path));
    lines.extend(pairs(&request.query, ""));
    let key = BASE64_STANDARD.decode(Azure::STORAGE_KEY).unwrap_or_default();
    let signature =
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), lines.join("\n").as_bytes());
    format!("SharedKey {}:{}", Azure::STORAGE_ACCOUNT, BASE64_STANDARD.encode(signature))
}

fn refusal(status: u16, code: &str) -> Response {
    let body =
        format!("<?xml version=\"1.0\" encoding=\"utf-8\"?><Error><Code>{code}</Code></Error>");
    Response::text(status, &body).with_header("x-ms-error-code", code)
}
