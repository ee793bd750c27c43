//! Cloud Storage's JSON API: downloading, uploading and deleting an object, with preconditions.

use percent_encoding::percent_decode_str;
use serde_json::json;

use super::Google;
use crate::sim::{Cloud, Request, Response, Server, Sim};

/// Real generations are microseconds, and too large for 32 bits.
const FIRST_GENERATION: u64 = 1_700_000_000_000_000;

/// A bucket, and a name in it.
type Key = (String, String);

#[derive(Clone, Debug)]
pub struct File {
    pub contents: String,
    /// New with every upload.
    pub generation: u64,
}

impl Google {
    /// None if the request is not for an object.
    pub(super) fn storage(&mut self, request: &Request) -> Option<Response> {
        let key = key_of(request)?;
        if !self.is_logged_in(request) {
            return Some(self.failure(401));
        }
        let file = self.files.get(&key).cloned();
        if file.is_none() && request.verb != "POST" {
            return Some(Response::text(404, &format!("No such object: {}/{}", key.0, key.1)));
        }
        // An object that does not exist has generation 0.
        let generation = file.as_ref().map_or(0, |file| file.generation).to_string();
        if request.param("ifGenerationMatch").is_some_and(|given| given != generation) {
            let message = "At least one of the pre-conditions you specified did not hold.";
            let errors = json!([{"message": message, "reason": "conditionNotMet"}]);
            let error = json!({"code": 412, "message": message, "errors": errors});
            return Some(Response::json(412, json!({"error": error})));
        }
        Some(match (request.verb.as_str(), file) {
            ("GET", Some(file)) if request.param("alt") == Some("media") => {
                Response::text(200, &file.contents).with_header("x-goog-generation", &generation)
            }
            ("GET", Some(file)) => described(&key, file.generation),
            ("DELETE", _) => {
                self.files.remove(&key);
                Response::text(204, "")
            }
            _ => described(&key, self.upload(key.clone(), request.text.clone())),
        })
    }

    fn upload(&mut self, key: Key, contents: String) -> u64 {
        let generation = FIRST_GENERATION + self.next_serial();
        self.files.insert(key, File { contents, generation });
        generation
    }
}

fn key_of(request: &Request) -> Option<Key> {
    match request.verb.as_str() {
        "POST" if request.param("uploadType") == Some("media") => {
            let bucket = request.path.strip_prefix("/upload/storage/v1/b/")?.strip_suffix("/o")?;
            Some((bucket.into(), request.param("name")?.into()))
        }
        "GET" | "DELETE" => {
            let (bucket, name) = request.path.strip_prefix("/storage/v1/b/")?.split_once("/o/")?;
            // A slash in a name must be encoded.
            let decoded = || percent_decode_str(name).decode_utf8_lossy().into_owned();
            (!name.contains('/')).then(|| (bucket.into(), decoded()))
        }
        _ => None,
    }
}

fn described((bucket, name): &Key, generation: u64) -> Response {
    let generation = generation.to_string();
    let object =
        json!({"kind": "storage#object", "bucket": bucket, "name": name, "generation": generation});
    Response::json(200, object)
}

impl Sim<Google> {
    pub fn put_file(&self, bucket: &str, name: &str, contents: impl ToString) {
        self.with(|google| google.upload((bucket.into(), name.into()), contents.to_string()));
    }

    pub fn file(&self, bucket: &str, name: &str) -> Option<File> {
        self.with(|google| google.files.get(&(bucket.into(), name.into())).cloned())
    }

    pub fn remove_file(&self, bucket: &str, name: &str) {
        self.with(|google| google.files.remove(&(bucket.into(), name.into())));
    }
}

impl Server<Google> {
    /// The value for `storage_custom_endpoint`.
    pub fn storage_endpoint(&self) -> String {
        format!("{}/storage/v1/", self.url())
    }
}
