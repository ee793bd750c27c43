//! Turns the built-in playbooks and kinds into one JSON list. Every command loads them, and JSON
//! takes a fraction of the time that YAML does.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value as Json;
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=playbooks");
    // The demo embeds these.
    println!("cargo::rerun-if-changed=examples");
    let mut documents = Vec::new();
    for entry in WalkDir::new("playbooks").sort_by_file_name() {
        let path = entry?.into_path();
        let name = path.to_string_lossy().replace('\\', "/");
        if name.ends_with(".yaml") && !name.ends_with(".test.yaml") {
            let (text, options) =
                (fs::read_to_string(&path)?, serde_saphyr::options! { strict_booleans: true });
            let parsed: Vec<Json> = serde_saphyr::from_multiple_with_options(&text, options)
                .map_err(|error| format!("{name}: {error}"))?;
            documents.extend(parsed.into_iter().map(|document| (name.clone(), document)));
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    Ok(fs::write(out.join("playbooks.json"), serde_json::to_vec(&documents)?)?)
}
