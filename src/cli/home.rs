//! Where runs are kept.

use std::path::PathBuf;

use crate::env::Env;
use crate::problem::Problem;

pub fn home(env: &Env) -> Result<PathBuf, Problem> {
    let state = || {
        let named = env.get("XDG_STATE_HOME").or(env.get("LOCALAPPDATA")).map(PathBuf::from);
        named.filter(|dir| dir.is_absolute()).or_else(|| Some(env.home()?.join(".local/state")))
    };
    let home = env.get("TFMEND_HOME").map(PathBuf::from).or_else(|| Some(state()?.join("tfmend")));
    home.ok_or_else(|| {
        Problem::new("There is no home directory to keep the journal in")
            .hint("Set TFMEND_HOME to a directory.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_kept_in_tfmend_home_or_the_state_directory() {
        let cases: [(&[(&str, &str)], _); 5] = [
            (&[("TFMEND_HOME", "/runs"), ("HOME", "/me")], Some("/runs")),
            (&[("XDG_STATE_HOME", "/state"), ("HOME", "/me")], Some("/state/tfmend")),
            (&[("XDG_STATE_HOME", "relative"), ("HOME", "/me")], Some("/me/.local/state/tfmend")),
            (&[("TFMEND_HOME", ""), ("HOME", "/me")], Some("/me/.local/state/tfmend")),
            (&[], None),
        ];
        for (variables, expected) in cases {
            let env = variables.iter().copied().collect();
            assert_eq!(home(&env).ok(), expected.map(PathBuf::from));
        }
    }
}
