//! Requests and responses, as the simulated clouds see them.

use std::ops::Deref;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value as Json;

/// An HTTP request.
#[derive(Clone, Debug)]
pub struct Request {
    /// In upper case.
    pub verb: String,
    /// As sent, still percent-encoded.
    pub path: String,
    /// Decoded, in order. A name may repeat.
    pub query: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    /// The body as sent.
    pub text: String,
    /// The body as JSON, or null if it is not JSON.
    pub body: Json,
}

impl Request {
    /// A request for `target`, which is a path with an optional query.
    pub fn new(verb: &str, target: &str) -> Self {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        Self {
            verb: verb.to_owned(),
            path: path.to_owned(),
            query: decode_pairs(query),
            headers: Vec::new(),
            text: String::new(),
            body: Json::Null,
        }
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn with_token(self, token: &str) -> Self {
        self.with_header("authorization", &format!("Bearer {token}"))
    }

    /// Takes JSON or text.
    pub fn with_body(mut self, body: impl ToString) -> Self {
        self.text = body.to_string();
        self.body = serde_json::from_str(&self.text).unwrap_or_default();
        self
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        find_header(&self.headers, name)
    }

    /// The first value of a query parameter.
    pub fn param(&self, name: &str) -> Option<&str> {
        self.params(name).first().copied()
    }

    /// Every value of a query parameter.
    pub fn params(&self, name: &str) -> Vec<&str> {
        self.query.iter().filter(|(key, _)| key == name).map(|(_, value)| value.as_str()).collect()
    }

    /// A field of a form-encoded body.
    pub fn form(&self, name: &str) -> Option<String> {
        decode_pairs(&self.text).into_iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// Whether any credential came with the request, valid or not.
    pub fn has_credential(&self) -> bool {
        self.header("authorization").is_some()
    }

    /// The bearer token.
    pub fn token(&self) -> Option<&str> {
        self.header("authorization")?.strip_prefix("Bearer ")
    }

    /// The `user:password` of HTTP Basic authentication.
    pub(super) fn basic(&self) -> Option<String> {
        let encoded = self.header("authorization")?.strip_prefix("Basic ")?;
        String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()
    }

    /// The origin that the client called.
    pub(super) fn origin(&self) -> String {
        format!("http://{}", self.header("host").unwrap_or("localhost"))
    }
}

/// An HTTP response.
#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub text: String,
}

impl Response {
    /// A response with any body, and no content type.
    pub fn text(status: u16, text: &str) -> Self {
        Self { status, headers: Vec::new(), text: text.to_owned() }
    }

    pub fn json(status: u16, body: Json) -> Self {
        Self::text(status, &body.to_string()).with_header("content-type", "application/json")
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        find_header(&self.headers, name)
    }

    /// The body as JSON, or null if it is not JSON.
    pub fn body(&self) -> Json {
        serde_json::from_str(&self.text).unwrap_or_default()
    }
}

/// What a route gives: the body of a 200, or a refusal.
pub(super) type Answer = Result<Json, Response>;

impl From<Answer> for Response {
    fn from(answer: Answer) -> Self {
        answer.map_or_else(|refusal| refusal, |body| Self::json(200, body))
    }
}

/// One entry in an origin's log. It dereferences to its request.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub request: Request,
    /// None if the connection was dropped.
    pub status: Option<u16>,
    /// Whether it asked to change a resource, whatever became of it.
    pub is_write: bool,
    /// When it was handled, from the origin's start.
    pub at: Duration,
}

impl Deref for Exchange {
    type Target = Request;

    fn deref(&self) -> &Request {
        &self.request
    }
}

fn decode_pairs(text: &str) -> Vec<(String, String)> {
    url::form_urlencoded::parse(text.as_bytes()).into_owned().collect()
}

fn find_header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}
