//! Cloud Storage: downloading an object through the JSON API.

use percent_encoding::percent_decode_str;
use serde_json::json;

use super::Google;
use crate::sim::{Cloud, Request, Response, Server, Sim};

impl Google {
    /// None if the request is not for an object.
    pub(super) fn download(&self, request: &Request) -> Option<Response> {
        let (bucket, name) = request.path.strip_prefix("/storage/v1/b/")?.split_once("/o/")?;
        // A slash in a name must be encoded.
        if request.verb != "GET" || name.contains('/') {
            return None;
        }
        if !self.is_logged_in(request) {
            return Some(self.failure(401));
        }
        let name = percent_decode_str(name).decode_utf8_lossy().into_owned();
        Some(match (self.files.get(&(bucket.to_owned(), name.clone())), request.param("alt")) {
            (None, _) => Response::text(404, &format!("No such object: {bucket}/{name}")),
            (Some(contents), Some("media")) => Response::text(200, contents),
            (Some(_), _) => Response::json(200, json!({"kind": "storage#object", "name": name})),
        })
    }
}

impl Sim<Google> {
    pub fn put_file(&self, bucket: &str, name: &str, contents: impl ToString) {
        self.with(|google| google.files.insert((bucket.into(), name.into()), contents.to_string()));
    }
}

impl Server<Google> {
    /// The value for `storage_custom_endpoint`.
    pub fn storage_endpoint(&self) -> String {
        format!("{}/storage/v1/", self.url())
    }
}
