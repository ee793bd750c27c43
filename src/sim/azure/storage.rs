//! One storage account: what Resource Manager says about it, and its blobs and their leases.
//!
//! As in Microsoft's emulator, the blobs are under a path that starts with the account's name.

use std::collections::BTreeMap;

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

const METADATA: &str = "x-ms-meta-";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blob {
    pub contents: String,
    pub metadata: BTreeMap<String, String>,
    /// The id of the active lease. Only endless ones are simulated.
    pub lease: Option<String>,
}

impl Azure {
    pub const STORAGE_GROUP: &str = "state";
    pub const STORAGE_ACCOUNT: &str = "demostate";
    pub const STORAGE_KEY: &str = "ZmFrZS1zdG9yYWdlLWtleQ==";
    pub const SAS_TOKEN: &str = "sv=2022-11-02&sp=rw&sig=fake%2Bsignature%3D";

    pub(super) fn blob_service(&mut self, request: &Request) -> Reply {
        if request.header("x-ms-version").is_none() {
            return Err(refusal(400, "MissingRequiredHeader"));
        }
        if !self.is_authenticated(request) {
            return Err(refusal(403, "AuthenticationFailed"));
        }
        if request.verb != "GET" && request.param("sp").is_some_and(|may| !may.contains('w')) {
            return Err(refusal(403, "AuthorizationPermissionMismatch"));
        }
        if request.verb == "PUT" && request.header("content-length").is_none() {
            return Err(refusal(411, "MissingContentLengthHeader"));
        }
        let path = percent_decode_str(&request.path).decode_utf8_lossy();
        let blob = path.splitn(3, '/').nth(2).and_then(|name| self.blobs.get_mut(name));
        let blob = blob.ok_or_else(|| refusal(404, "BlobNotFound"))?;
        match (request.verb.as_str(), request.param("comp")) {
            ("GET", None) => blob.get(request, &blob.contents),
            ("GET", Some("metadata")) => blob.get(request, ""),
            ("PUT", Some("metadata")) => blob.set_metadata(request),
            ("PUT", Some("lease")) => blob.change_lease(request),
            _ => Err(refusal(405, "UnsupportedHttpVerb")),
        }
    }

    fn is_authenticated(&self, request: &Request) -> bool {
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

impl Blob {
    fn get(&self, request: &Request, body: &str) -> Reply {
        self.check_lease(request)?;
        let named = |response: Response, (name, value): (&String, &String)| {
            response.with_header(&format!("{METADATA}{name}"), value)
        };
        Ok(self.metadata.iter().fold(Response::text(200, body), named))
    }

    /// It replaces all the metadata.
    fn set_metadata(&mut self, request: &Request) -> Reply {
        self.check_lease(request)?;
        if self.lease.is_some() && request.header("x-ms-lease-id").is_none() {
            return Err(refusal(412, "LeaseIdMissing"));
        }
        let entry = |(name, value): &(String, String)| {
            Some((name.to_lowercase().strip_prefix(METADATA)?.to_owned(), value.clone()))
        };
        self.metadata = request.headers.iter().filter_map(entry).collect();
        Ok(Response::text(200, ""))
    }

    /// A request that names a lease must name the active one.
    fn check_lease(&self, request: &Request) -> Result<(), Response> {
        match (request.header("x-ms-lease-id"), &self.lease) {
            (Some(_), None) => Err(refusal(412, "LeaseNotPresentWithBlobOperation")),
            (Some(given), Some(active)) if given != active => {
                Err(refusal(412, "LeaseIdMismatchWithBlobOperation"))
            }
            _ => Ok(()),
        }
    }

    fn change_lease(&mut self, request: &Request) -> Reply {
        let header =
            |name| request.header(name).ok_or_else(|| refusal(400, "MissingRequiredHeader"));
        match (header("x-ms-lease-action")?, self.lease.as_deref()) {
            ("acquire", active) => {
                let id = header("x-ms-proposed-lease-id")?;
                if header("x-ms-lease-duration")? != "-1" || id.parse::<uuid::Uuid>().is_err() {
                    return Err(refusal(400, "InvalidHeaderValue"));
                }
                if active.is_some_and(|active| active != id) {
                    return Err(refusal(409, "LeaseAlreadyPresent"));
                }
                self.lease = Some(id.to_owned());
                Ok(Response::text(201, "").with_header("x-ms-lease-id", id))
            }
            ("release", None) => Err(refusal(409, "LeaseNotPresentWithLeaseOperation")),
            ("release", Some(active)) if header("x-ms-lease-id")? != active => {
                Err(refusal(409, "LeaseIdMismatchWithLeaseOperation"))
            }
            ("release", Some(_)) => {
                self.lease = None;
                Ok(Response::text(200, ""))
            }
            _ => Err(refusal(400, "InvalidHeaderValue")),
        }
    }
}

impl Sim<Azure> {
    pub fn put_blob(&self, container: &str, name: &str, contents: impl ToString) {
        self.with_blob(container, name, |blob| blob.contents = contents.to_string());
    }

    /// Looks at a blob or changes it, after creating it if need be.
    pub fn with_blob<T>(&self, container: &str, name: &str, act: impl FnOnce(&mut Blob) -> T) -> T {
        self.with(|azure| act(azure.blobs.entry(format!("{container}/{name}")).or_default()))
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
        // Hyphens do not count, and an underscore comes before any digit or letter.
        pairs.sort_by_key(|(name, _)| {
            name.chars().filter(|c| *c != '-').map(|c| (c != '_', c)).collect::<Vec<_>>()
        });
        pairs.into_iter().map(|(name, value)| format!("{name}:{value}"))
    };
    let mut lines = vec![request.verb.clone()];
    // A length of zero is signed as no length.
    let signed = |name| request.header(name).filter(|it| (name, *it) != ("content-length", "0"));
    lines.extend(SIGNED.map(|name| signed(name).unwrap_or_default().to_owned()));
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
