//! `inspect` beside the plans of real Terraform and OpenTofu, on the trees in `tests/data/trees`.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value as Json, json};

use super::tool;
use crate::support::{Output, Project};

const PROGRAMS: [Program; 2] = [Program("terraform", "terraform"), Program("opentofu", "tofu")];

/// A tool, and the program in it.
#[derive(Clone, Copy)]
struct Program(&'static str, &'static str);

impl Program {
    fn run(self, project: &Project, arguments: &str) -> Output {
        let mut command = tool::command(self.0, self.1, project);
        command.envs([("CHECKPOINT_DISABLE", "1"), ("TF_INPUT", "0"), ("PATH", "/usr/bin:/bin")]);
        Output::from(command.args(arguments.split(' ')).output().unwrap()).exits(0)
    }

    /// The planned change of each instance.
    fn plan(self, project: &Project) -> BTreeMap<String, Json> {
        self.run(project, "init");
        self.run(project, "plan -out plan");
        let plan = self.run(project, "show -json plan");
        let changes = plan.json()["resource_changes"].as_array().unwrap().iter();
        changes.map(|it| (it["address"].as_str().unwrap().into(), it["change"].clone())).collect()
    }

    /// Asserts that both find the same instances, `count` of them, with the same values.
    fn agrees(self, project: &Project, count: usize) {
        let planned = self.plan(project).into_iter();
        let planned: BTreeMap<_, _> =
            planned.map(|(address, change)| (address, change["after"]["input"].clone())).collect();
        let output = project.json("inspect").exits(0);
        assert_eq!(output.json()["problems"], json!([]), "{output}");
        let inspected = output.json()["instances"].as_array().unwrap().iter().map(|instance| {
            assert_eq!(instance["unknown"], json!([]), "{instance}");
            (instance["address"].as_str().unwrap().to_owned(), instance["values"]["input"].clone())
        });
        assert_eq!(inspected.collect::<BTreeMap<_, _>>(), planned, "{}", self.1);
        assert_eq!(planned.len(), count, "{}", self.1);
    }
}

fn tree(name: &str) -> Project {
    Project::copy_of(&format!("tests/data/trees/{name}"))
}

#[test]
#[ignore = "needs Terraform and OpenTofu: run scripts/interop"]
fn nested_modules_json_and_overrides_give_the_planned_values() {
    for program in PROGRAMS {
        program.agrees(&tree("teams"), 12);
    }
}

#[test]
#[ignore = "needs Terraform and OpenTofu: run scripts/interop"]
fn linked_and_installed_modules_give_the_planned_values() {
    for program in PROGRAMS {
        let project = tree("linked");
        let dir = project.dir();
        symlink("library/outer", dir.join("link")).unwrap();
        symlink("library/shared.txt", dir.join("shared.tf")).unwrap();
        for arguments in
            ["init", "add .", "-c user.name=a -c user.email=a@a.test commit -m a", "tag v1"]
        {
            let mut git = Command::new("git");
            git.args(arguments.split(' ')).current_dir(dir.join("library"));
            git.env_clear().env("PATH", "/usr/bin:/bin");
            Output::from(git.output().unwrap()).exits(0);
        }
        project.replace("main.tf", "/REPOSITORY", &dir.join("library").to_string_lossy());
        program.agrees(&project, 3);
    }
}

#[test]
#[ignore = "needs Terraform and OpenTofu: run scripts/interop"]
fn each_program_is_followed_in_the_files_that_it_reads() {
    for (program, count) in PROGRAMS.into_iter().zip([1, 4]) {
        let project = tree("tofu");
        // With no provider to lock, `init` leaves no sign of which program ran.
        let header =
            format!("# This file is maintained automatically by \"{} init\".\n", program.1);
        project.write(".terraform.lock.hcl", header);
        program.agrees(&project, count);
    }
}

#[test]
#[ignore = "needs Terraform and OpenTofu: run scripts/interop"]
fn moved_objects_are_found_where_the_plan_finds_them() {
    for program in PROGRAMS {
        let project = tree("moves");
        program.run(&project, "init");
        program.run(&project, "apply -auto-approve");
        project.write("main.tf", project.read("next.txt"));
        // The ids that this tree's `ids` gathers tell which object each address has.
        program.agrees(&project, 9);
        project.run("inspect").exits(0).says("in state").never_says("(not in state)");
    }
}
