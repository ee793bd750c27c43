//! Tells which backend settings are secrets, and which may be recorded. Backends are many, so it
//! goes by their names.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;

use crate::source::{Inputs, VariableInput};

const MASK: &str = "***";
/// Masking anything shorter would garble a message.
const SHORTEST_SECRET: usize = 4;
/// Of a value that only may be a secret. Shorter ones are mostly words such as `prod`.
const SHORTEST_PRIVATE: usize = 6;

/// They choose a state within a store. Any other setting might choose who is sent the credentials.
#[rustfmt::skip]
const RECORDED: [&str; 8] = [
    "bucket", "container_name", "key", "path", "prefix", "region", "workspace_dir",
    "workspace_key_prefix",
];

/// For a setting or an environment variable.
pub fn is_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    let parts = [
        "secret",
        "password",
        "token",
        "_key",
        "credentials",
        "certificate",
        "conn_str",
        "http_auth",
    ];
    parts.iter().any(|part| name.contains(part))
        && !name.starts_with("skip_")
        && !["_prefix", "_file", "_files", "_path"].iter().any(|end| name.ends_with(end))
}

/// The name in a `--backend-config` argument whose value must not be shown or stored.
pub fn secret_setting(argument: &str) -> Option<&str> {
    let (name, value) = argument.split_once('=')?;
    // An address may hold a password or a signature, and an object any secret.
    let may_hold_one = value.contains('{') || (value.contains("://") && value.contains(['@', '?']));
    (is_secret(name.trim()) || may_hold_one).then_some(name.trim())
}

/// The name in a `--backend-config` argument whose value only the command line may give: a saved
/// plan or a journal neither keeps it nor is believed about it.
pub fn unrecorded_setting(argument: &str) -> Option<&str> {
    let name = argument.split_once('=')?.0.trim();
    secret_setting(argument).or((!RECORDED.contains(&name)).then_some(name))
}

/// What a program that runs for a root is given, and might repeat: credentials and variables.
pub fn private_inputs(inputs: &Inputs) -> impl Iterator<Item = &str> {
    let exported = inputs.env.iter().filter(|(name, value)| {
        let is_private = ["TF_VAR_", "BUNDLE_VAR_"].iter().any(|start| name.starts_with(start))
            || inputs.fleet_env.iter().any(|own| own == name);
        is_secret(name) || (is_private && value.len() >= SHORTEST_PRIVATE)
    });
    let stated = inputs.variables.iter().flat_map(|input| match input {
        VariableInput::Assignment(text) => Vec::from_iter(text.split_once('=').map(|it| it.1)),
        VariableInput::Stated { value, .. } => texts(value),
        VariableInput::File(_) => Vec::new(),
    });
    exported.map(|(_, value)| value).chain(stated.filter(|it| it.len() >= SHORTEST_PRIVATE))
}

fn texts(json: &Json) -> Vec<&str> {
    match json {
        Json::Array(items) => items.iter().flat_map(texts).collect(),
        Json::Object(entries) => entries.values().flat_map(texts).collect(),
        other => Vec::from_iter(other.as_str()),
    }
}

/// Another program's words, without these secrets, and without the login and query of any URL.
pub fn masked<'a>(text: &str, secrets: impl Iterator<Item = &'a str>) -> String {
    static URL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"://(?:\S*@)?([^\s?"]*)(?:\?[^\s"]*)?"#).expect("the pattern is valid")
    });
    let mut secrets: Vec<_> = secrets.filter(|secret| secret.len() >= SHORTEST_SECRET).collect();
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    let text = secrets.into_iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK));
    URL.replace_all(&text, "://$1").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_secret_arguments_are_concealed() {
        for open in ["env/prod.hcl", "key=a/b", "workspace_key_prefix=w", "use_azuread_auth=true"] {
            assert_eq!(secret_setting(open), None);
        }
        for name in ["access_key", "sas_token", "client_secret", "conn_str", "http_auth"] {
            assert_eq!(secret_setting(&format!("{name}=a=b")), Some(name));
        }
        assert_eq!(secret_setting("address=https://u:p@h"), Some("address"));
    }

    #[test]
    fn only_files_and_settings_that_choose_no_host_are_recorded() {
        for recorded in ["env/prod.hcl", "bucket=b", " key = a/b", "region=eu-west-1", "path=p"] {
            assert_eq!(unrecorded_setting(recorded), None);
        }
        let names = "endpoint endpoints sts_endpoint storage_custom_endpoint address hostname \
                     https_proxy storage_account_name metadata_host environment profile \
                     access_key Bucket not_invented_yet";
        for name in names.split(' ') {
            assert_eq!(unrecorded_setting(&format!(" {name} =x")), Some(name));
        }
        assert_eq!(unrecorded_setting("path=https://u:p@h"), Some("path"));
    }

    #[test]
    fn secrets_and_logins_are_masked() {
        let text = r#"Get "https://u:pw@h/p?sig=s": hunter2 refused"#;
        assert_eq!(masked(text, ["hunter2"].into_iter()), r#"Get "https://h/p": *** refused"#);
    }
}
