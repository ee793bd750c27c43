//! The examples that end each command's help and man page.

/// What a line is for, and the line, which pastes into a shell as it is.
pub type Example = (&'static str, &'static str);

/// `command` is as typed, such as `tfmend playbook list`.
pub fn of(command: &str) -> &'static [Example] {
    match command {
        "tfmend" => &[
            ("Watch a repair, with no account or network", "tfmend demo"),
            ("In a Terraform directory, see what differs", "tfmend plan"),
            ("Repair it, after one question; nothing restarts", "tfmend apply"),
            ("See a command's flags and examples", "tfmend help apply"),
        ],
        "tfmend plan" => &[
            ("Check the current directory", "tfmend plan"),
            ("Pass the variables that terraform gets", "tfmend plan --var-file prod.tfvars"),
            (
                "Check one module for one gap",
                "tfmend plan --target module.etl --playbook databricks-cluster-zone-auto",
            ),
            ("Save a plan of several roots, for review", "tfmend plan envs/* --out repairs.json"),
            ("In CI, exit 2 if anything differs", "tfmend plan --detailed-exitcode"),
        ],
        "tfmend apply" => &[
            ("Repair what carries no risk, after one question", "tfmend apply"),
            ("Decide on each resource", "tfmend apply --confirm-each"),
            ("In a script, accept restarts", "tfmend apply --yes --allow restart"),
            ("Repair each running cluster once it stops by itself", "tfmend apply --wait 8h"),
            ("Do only what a saved plan shows", "tfmend apply repairs.json"),
            (
                "With no config, repair the clusters whose ids a file lists",
                "tfmend apply --playbook databricks-cluster-zone-auto --ids ids.txt \\\n  \
                 --want aws_attributes.zone_id=auto",
            ),
        ],
        "tfmend merge" => &[
            (
                "Plan each shard in a job of its own",
                "tfmend plan --shard 1/4 --json > shard-1.json",
            ),
            ("Join their reports", "tfmend merge shard-*.json"),
            ("Join them for a pull request", "tfmend merge shard-*.json --markdown > plan.md"),
        ],
        "tfmend runs" => &[
            ("List the runs", "tfmend runs"),
            ("Show what the latest one changed", "tfmend runs last"),
            ("Keep that for an audit", "tfmend runs last --json > run.json"),
        ],
        "tfmend resume" => &[
            ("Go on after a crash or Ctrl-C; no write is repeated", "tfmend resume last"),
            ("Repair each held cluster once it stops by itself", "tfmend resume last --wait 12h"),
            ("Restart them, one at a time", "tfmend resume last --allow restart --parallelism 1"),
        ],
        "tfmend undo" => &[
            ("See what would be put back", "tfmend undo last --dry-run"),
            ("Put it back, after one question", "tfmend undo last"),
            ("Decide on each resource", "tfmend undo last --confirm-each"),
        ],
        "tfmend inspect" => &[
            ("Show what the config says of every resource", "tfmend inspect"),
            (
                "Trace one module's values to their sources",
                "tfmend inspect --var-file prod.tfvars --target module.etl",
            ),
        ],
        "tfmend playbook" => &[
            ("List the gaps that tfmend knows", "tfmend playbook list"),
            ("Start a playbook of your own", "tfmend playbook new aws-queue-retention-zero"),
            ("Run its cases", "tfmend playbook test playbooks"),
        ],
        "tfmend playbook list" => &[
            ("List the built-in playbooks", "tfmend playbook list"),
            ("List your own with them", "tfmend playbook list --playbook-dir playbooks"),
        ],
        "tfmend playbook show" => &[(
            "See what a repair sends, and the permissions that it needs",
            "tfmend playbook show databricks-cluster-zone-auto",
        )],
        "tfmend playbook new" => &[
            ("Write a draft under playbooks/", "tfmend playbook new aws-queue-retention-zero"),
            (
                "Name the cloud and the place",
                "tfmend playbook new vm-tags --cloud google --dir gaps",
            ),
        ],
        "tfmend playbook check" => &[
            ("Check a directory", "tfmend playbook check playbooks"),
            ("Check one file", "tfmend playbook check playbooks/aws-queue-retention-zero.yaml"),
        ],
        "tfmend playbook test" => &[
            ("Run every case in a directory", "tfmend playbook test playbooks"),
            ("Run one playbook's", "tfmend playbook test playbooks/aws-queue-retention-zero.yaml"),
        ],
        "tfmend playbook schema" => &[
            ("For playbook files", "tfmend playbook schema > playbook-file.schema.json"),
            ("For tfmend.yaml", "tfmend playbook schema fleet > fleet.schema.json"),
        ],
        "tfmend demo" => &[
            ("Watch a plan and its repairs", "tfmend demo"),
            ("Keep the clouds running, and try your own commands", "tfmend demo --serve"),
        ],
        "tfmend completions" => &[
            ("bash: put this in ~/.bashrc", "eval \"$(tfmend completions bash)\""),
            ("zsh: put this in ~/.zshrc, after compinit", "eval \"$(tfmend completions zsh)\""),
            ("fish: put this in config.fish", "tfmend completions fish | source"),
            (
                "PowerShell: put this in $PROFILE",
                "tfmend completions powershell | Out-String | Invoke-Expression",
            ),
            ("Elvish: put this in rc.elv", "eval (tfmend completions elvish | slurp)"),
        ],
        "tfmend man" => &[("Install the pages for yourself", "tfmend man ~/.local/share/man/man1")],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use clap::{Command, CommandFactory, Parser};

    use super::*;
    use crate::cli::Cli;
    use crate::playbook::Catalog;

    fn commands(command: &Command, typed: &str) -> Vec<String> {
        let inner = |it: &Command| commands(it, &format!("{typed} {}", it.get_name()));
        command.get_subcommands().flat_map(inner).chain([typed.to_owned()]).collect()
    }

    /// What a shell would pass to tfmend.
    fn words(line: &str) -> Vec<String> {
        let own = &line[line.find("tfmend").unwrap()..];
        shlex::split(own.split(['|', '>', ')']).next().unwrap()).unwrap()
    }

    #[test]
    fn every_command_has_examples_and_each_one_parses() {
        let catalog = Catalog::builtin().unwrap();
        for command in commands(&Cli::command(), "tfmend") {
            let lines: Vec<_> = of(&command).iter().map(|(_, line)| *line).collect();
            assert!(lines.iter().any(|line| line.contains(&command)), "{command} has no example");
            for line in lines {
                let words = words(line);
                if let Err(error) = Cli::try_parse_from(&words) {
                    assert!(!error.use_stderr(), "{line}: {error}");
                }
                for pair in words.windows(2).filter(|it| ["--playbook", "show"].contains(&&*it[0]))
                {
                    assert!(catalog.find(&pair[1]).is_ok(), "{line}");
                }
                assert!(line.lines().all(|part| part.len() <= 78), "{line}");
            }
        }
    }
}
