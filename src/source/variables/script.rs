//! What a workflow, a script or a Makefile passes to Terraform, or to a bundle.
//!
//! It is searched as text, since it may be in any language. A false match only holds a write.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use globset::{Glob, GlobMatcher};
use regex::Regex;

use crate::text::MIB;

const ENDINGS: [&str; 20] = [
    "bash", "bat", "cmd", "env", "fish", "groovy", "js", "just", "ksh", "mjs", "mk", "ps1", "psm1",
    "py", "rb", "sh", "toml", "yaml", "yml", "zsh",
];
const NAMES: [&str; 4] = ["Dockerfile", "Jenkinsfile", "Makefile", "package.json"];
/// Anything larger is data.
const SIZE_LIMIT: u64 = MIB;

/// What may stand between a flag and its argument, in a shell or in a list of arguments.
const GAP: &str = r#"[\s"'`,=\\][\s"'`,=\\-]*"#;
/// `$ENV`, `${ENV}`, `$(ENV)`, `${{ matrix.env }}`, `{{ env }}` and `{env}`.
const PLACEHOLDER: &str = r"\$?\{\{.*?\}\}|\$?\{.*?\}|\$+\(.*?\)|\$+[\w*@:]+|%\w+%";

static PASSING: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let name = r"[A-Za-z_][A-Za-z0-9_-]*";
    let flag = r#"(?:^|[\s"'`=\[(,])--?var"#;
    let pattern = format!(
        r#"(?m){flag}{GAP}(?:f["'])?(?<flag>{name})\s*=|(?:TF|BUNDLE)_VAR_(?<env>\w+)|{flag}-file{GAP}(?<file>(?:{PLACEHOLDER}|["']?[\w./-])+)"#
    );
    Regex::new(&pattern).ok()
});

pub struct Script {
    pub path: PathBuf,
    pub text: String,
    variables: Vec<Passed>,
    pub files: Vec<PassedFile>,
}

struct Passed {
    name: String,
    line: usize,
    /// As a `-var`, which can override a variable file, and not through the environment.
    is_flag: bool,
}

pub struct PassedFile {
    /// The file's name, with `*` for what the script fills in.
    pub name: GlobMatcher,
    pub line: usize,
}

/// By its name alone. Many scripts have no ending.
pub fn may_be_one(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    NAMES.iter().any(|known| name.starts_with(known))
        || path.extension().is_none_or(|ending| ENDINGS.iter().any(|known| ending == *known))
}

impl Script {
    /// None if it passes nothing.
    pub fn read(path: &Path) -> Option<Self> {
        path.metadata().ok().filter(|it| it.is_file() && it.len() <= SIZE_LIMIT)?;
        let bytes = std::fs::read(path).ok()?;
        Self::parse(path, &encoding_rs::UTF_8.decode(&bytes).0)
    }

    /// The first line that passes a variable.
    pub fn passes(&self, name: &str) -> Option<usize> {
        self.variables.iter().find(|it| it.name == name).map(|it| it.line)
    }

    /// The same, if it also passes variable files, over which that line would win.
    pub fn overrides_its_files(&self, name: &str) -> Option<usize> {
        let passed = self.variables.iter().find(|it| it.name == name && it.is_flag);
        passed.filter(|_| !self.files.is_empty()).map(|it| it.line)
    }

    fn parse(path: &Path, text: &str) -> Option<Self> {
        if !text.contains("-var") && !text.contains("_VAR_") {
            return None;
        }
        let text = commands(text);
        let (mut variables, mut files) = (Vec::new(), Vec::new());
        for found in PASSING.as_ref()?.captures_iter(&text) {
            let argument = found.iter().skip(1).flatten().next()?;
            let line = text[..argument.start()].matches('\n').count() + 1;
            if found.name("file").is_some() {
                files.extend(file_name(argument.as_str()).map(|name| PassedFile { name, line }));
            } else {
                let (name, is_flag) = (argument.as_str().to_owned(), found.name("flag").is_some());
                variables.push(Passed { name, line, is_flag });
            }
        }
        let passes = !variables.is_empty() || !files.is_empty();
        passes.then(|| Self { path: path.to_owned(), text, variables, files })
    }
}

/// The text with its comments blanked, and the commands of other programs that take a `-var`.
fn commands(text: &str) -> String {
    let mut is_other = false;
    let mut continues = false;
    let lines = crate::text::lines(text).map(|line| {
        let words = || line.split(|it: char| !it.is_alphanumeric());
        let names = |programs: &[&str]| words().any(|word| programs.contains(&word));
        is_other = ((continues && is_other) || names(&["tfmend", "packer"]))
            && !names(&["terraform", "tofu", "terragrunt"])
            && !line.contains("TF_");
        continues = line.trim_end().ends_with(['\\', '`']);
        if is_other || line.trim_start().starts_with('#') { "" } else { line }
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn file_name(argument: &str) -> Option<GlobMatcher> {
    static FILLED_IN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(PLACEHOLDER).ok());
    let path = FILLED_IN.as_ref()?.replace_all(argument, "*").replace(['"', '\''], "");
    let name = path.rsplit('/').next()?.replace("**", "*");
    Some(Glob::new(&name).ok()?.compile_matcher())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passed(text: &str) -> Vec<String> {
        let Some(script) = Script::parse(Path::new("x"), text) else { return Vec::new() };
        let variables = script.variables.iter().map(|it| format!("{}:{}", it.name, it.line));
        let files = script.files.iter().map(|it| format!("{}:{}", it.name.glob(), it.line));
        variables.chain(files).collect()
    }

    #[test]
    fn a_variable_is_found_however_a_script_spells_it() {
        for (text, expected) in [
            ("terraform apply -var disk=20 -var='a-b=1'", &["disk:1", "a-b:1"][..]),
            ("\t$(TF) apply \\\r\n\t  --var \"disk=$(DISK)\"", &["disk:2"]),
            ("ARGS=-var=disk=20", &["disk:1"]),
            (r#"run(["terraform", "plan", "-var", f"disk={size}"])"#, &["disk:1"]),
            (r#"sh "terraform plan -var \"disk=1\"""#, &["disk:1"]),
            ("extra_args:\n  - -var\n  - disk=20", &["disk:3"]),
            ("env:\n  TF_VAR_disk: ${{ vars.DISK }}", &["disk:2"]),
            ("terraform plan -var disk=1 && tfmend plan", &["disk:1"]),
            ("tofu plan -var-file=env/${{ matrix.env }}.tfvars -out p", &["*.tfvars:1"]),
            (r#"terraform plan -var-file "$DIR"/prod.vars -var-file=$F"#, &["prod.vars:1", "*:1"]),
            ("# terraform apply -var disk=20", &[]),
            ("tfmend plan \\\n  --var disk=20\nterraform plan -var a=1", &["a:3"]),
            ("packer build -var disk=20", &[]),
            ("deploy --env-var disk=20 --variant=a", &[]),
        ] {
            assert_eq!(passed(text), expected, "{text}");
        }
    }
}
