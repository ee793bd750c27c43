//! Cloud Storage: listing, downloading, uploading and deleting objects, with preconditions.

use percent_encoding::percent_decode_str;
use serde_json::json;

use super::{Google, error};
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
        let (key, is_download) = match self.key_in_xml_api(request) {
            Some(key) => (key, true),
            None => (key_of(request)?, request.param("alt") == Some("media")),
        };
        if !self.is_logged_in(request) {
            return Some(self.failure(401));
        }
        if key.1.is_empty() {
            return Some(self.list_files(&key.0, request.param("prefix").unwrap_or_default()));
        }
        let file = self.files.get(&key).cloned();
        if file.is_none() && request.verb != "POST" {
            return Some(Response::text(404, &format!("No such object: {}/{}", key.0, key.1)));
        }
        // An object that does not exist has generation 0.
        let generation = file.as_ref().map_or(0, |file| file.generation).to_string();
        if request.param("ifGenerationMatch").is_some_and(|given| given != generation) {
            let message = "At least one of the pre-conditions you specified did not hold.";
            return Some(error(412, "conditionNotMet", message));
        }
        Some(match (request.verb.as_str(), file) {
            ("GET", Some(file)) if is_download => {
                Response::text(200, &file.contents).with_header("x-goog-generation", &generation)
            }
            ("GET", Some(file)) => described(&key, file.generation),
            ("DELETE", _) => {
                self.files.remove(&key);
                Response::text(204, "")
            }
            _ => described(&key, self.upload(key.clone(), media(request).to_owned())),
        })
    }

    /// Google's Go client downloads from `/BUCKET/NAME`.
    fn key_in_xml_api(&self, request: &Request) -> Option<Key> {
        let path = percent_decode_str(&request.path).decode_utf8_lossy();
        let (bucket, name) = path.strip_prefix('/')?.split_once('/')?;
        let is_bucket = self.files.keys().any(|(known, _)| known == bucket);
        (is_bucket && request.verb == "GET").then(|| (bucket.into(), name.into()))
    }

    fn list_files(&self, bucket: &str, prefix: &str) -> Response {
        let keys = self.files.keys().filter(|key| key.0 == bucket && key.1.starts_with(prefix));
        let items: Vec<_> = keys.map(|(_, name)| json!({"name": name})).collect();
        Response::json(200, json!({"kind": "storage#objects", "items": items}))
    }

    fn upload(&mut self, key: Key, contents: String) -> u64 {
        let generation = FIRST_GENERATION + self.next_serial();
        self.files.insert(key, File { contents, generation });
        generation
    }
}

/// A multipart upload has the object's metadata first, and then its contents.
fn media(request: &Request) -> &str {
    let second_part = || {
        let (_, boundary) = request.header("content-type")?.split_once("boundary=")?;
        let part = request.text.split(&format!("\r\n--{boundary}")).nth(1)?;
        Some(part.split_once("\r\n\r\n")?.1)
    };
    second_part().unwrap_or(&request.text)
}

/// The name is empty for the bucket's list.
fn key_of(request: &Request) -> Option<Key> {
    match request.verb.as_str() {
        "POST" if matches!(request.param("uploadType"), Some("media" | "multipart")) => {
            let bucket = request.path.strip_prefix("/upload/storage/v1/b/")?.strip_suffix("/o")?;
            Some((bucket.into(), request.param("name")?.into()))
        }
        "GET" if request.path.ends_with("/o") => {
            let bucket = request.path.strip_prefix("/storage/v1/b/")?.strip_suffix("/o")?;
            Some((bucket.into(), String::new()))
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
