//! What only some programs and versions have, and what none that we know has.

use super::*;

const TOFU: &str = "# This file is maintained automatically by \"tofu init\".";
const TERRAFORM: &str = "# This file is maintained automatically by \"terraform init\".";

fn with(expression: &str, rest: &str) -> Project {
    Project::new(&format!("resource \"t\" \"x\" {{ v = {expression} }}\n{rest}"))
}

#[test]
fn where_the_programs_differ_the_roots_own_decides() {
    let unknown = || json!("?");
    for (expression, terraform, tofu, either) in [
        ("templatestring(local.t, { v = true }) == true", json!(false), json!(true), unknown()),
        (r#"try(urldecode("a+b"), 0)"#, unknown(), json!("a b"), unknown()),
        (r#"urldecode("a+b")"#, unknown(), json!("a b"), json!("a b")),
        ("try(convert(1, string), 0)", json!("1"), unknown(), json!("1")),
        ("try(templatestring(local.u, { v = 1 }), 0)", json!(0), json!(0), json!(0)),
    ] {
        for (lock, expected) in [(TERRAFORM, terraform), (TOFU, tofu), ("", either)] {
            let locals = "locals {\n t = \"$${v}\"\n u = \"$${true ? v : w}\"\n}";
            let project = with(expression, locals).file(".terraform.lock.hcl", lock);
            assert_eq!(plain(&project.v()), expected, "{expression} with {lock}");
        }
    }
}

#[test]
fn what_an_older_terraform_fails_on_is_unknown_inside_try() {
    for (expression, expected) in [
        ("false && [][0]", json!(false)),
        (r#"element(["a", "b"], -1)"#, json!("b")),
        (r#"strcontains("a", "a")"#, json!(true)),
        ("convert(1, string)", json!("1")),
    ] {
        let value = |expression: &str, version| {
            let state = json!({"version": 4, "terraform_version": version});
            plain(&with(expression, "").file("terraform.tfstate", &state.to_string()).v())
        };
        let tried = format!("try({expression}, 0)");
        assert_eq!(value(&tried, "1.4.7"), "?", "{expression}");
        assert_eq!(value(&tried, "1.15.5"), expected, "{expression}");
        assert_eq!(value(expression, "1.4.7"), expected, "{expression}");
    }
}

#[test]
fn a_try_is_known_where_every_version_gives_the_same() {
    let state = json!({"version": 4, "terraform_version": "1.5.7"}).to_string();
    for (expression, expected) in [
        ("try(false && [][0], false)", json!(false)),
        ("try(true && [][0], 0)", json!(0)),
        (r#"try(true ? "a" : timestamp(), "a")"#, json!("a")),
    ] {
        let project = with(expression, "").file("terraform.tfstate", &state);
        assert_eq!(plain(&project.v()), expected, "{expression}");
    }
}

#[test]
fn tofu_workspace_is_the_workspace() {
    let project = with("tofu.workspace", "").env(&[("TF_WORKSPACE", "prod")]);
    assert_eq!(plain(&project.v()), "prod");
}

#[test]
fn a_providers_function_goes_by_the_name_that_the_module_gives_it() {
    for (requirement, name, expected) in [
        (r#"gcp = { source = "hashicorp/google-beta" }"#, "gcp", "b"),
        (r#"google = { version = "~> 6" }"#, "google", "b"),
        (r#"google = { source = "example/google" }"#, "google", "?"),
        ("", "google", "?"),
    ] {
        let settings = format!("terraform {{\n required_providers {{\n {requirement}\n }}\n}}");
        let project = with(&format!("try(provider::{name}::name_from_id(\"a/b\"), 0)"), &settings);
        assert_eq!(plain(&project.v()), expected, "{requirement}");
    }
}

fn nested_sources() -> Project {
    let main = r#"variable "size" { default = "big" }
        locals { dir = "./${var.size}" }
        module "m" {
          source = local.dir
          count  = 1
          major  = 2
        }"#;
    let big = r#"variable "major" {}
        module "n" {
          source  = "n/vm/google"
          version = "~> ${var.major}.0"
        }"#;
    let installed = json!({"Key": "m.n", "Source": "n/vm/google", "Version": "2.1.0", "Dir": "vm"});
    Project::new(main)
        .file("big/main.tf", big)
        .file("small/main.tf", "variable \"major\" {}\nresource \"t\" \"x\" { v = 8 }")
        .file("vm/main.tf", r#"resource "t" "x" { v = 64 }"#)
        .file(".terraform/modules/modules.json", &json!({"Modules": [installed]}).to_string())
}

#[test]
fn a_modules_source_and_version_take_variables_and_locals() {
    let by_default = nested_sources().inspect();
    assert_eq!(configs(&by_default), json!({"module.m[0].module.n.t.x": {"v": 64}}));
    let assumptions = by_default.instances[0].config.get("v").unwrap().unwrap().assumptions();
    assert_says(&assumptions.iter().next().unwrap().reason, "default of var.size");

    let stated = nested_sources().var("size=small").inspect();
    assert_eq!(configs(&stated), json!({"module.m[0].t.x": {"v": 8}}));
    assert!(stated.instances[0].config.assumptions().is_empty());
}

#[test]
fn a_computed_source_must_be_the_one_that_was_installed() {
    let manifest = json!({"Modules": [{"Key": "m", "Source": "./small", "Dir": "small"}]});
    let project = nested_sources().file(".terraform/modules/modules.json", &manifest.to_string());
    assert_says(&project.inspect().problems[0].to_string(), "installed from another source");
}

#[test]
fn an_argument_that_we_do_not_know_spoils_what_it_may_change() {
    for (expression, block) in [
        ("var.a", "variable \"a\" {\n default = 1\n novel = 1\n}"),
        ("module.m.novel", r#"module "m" { source = "./m" }"#),
        ("module.m.plain", "module \"m\" {\n source = \"./m\"\n novel = 1\n}"),
        ("t.y.a", "resource \"t\" \"y\" {\n a = 1\n lifecycle { novel = 1 }\n}"),
    ] {
        let module = "output \"plain\" { value = 1 }\noutput \"novel\" {\n value = 1\n novel {}\n}";
        let project = with(&format!("try({expression}, 0)"), block).file("m/m.tf", module);
        assert_says(&reason(&project.v()), "does not know what novel does");
    }
    let dynamic = "dynamic \"v\" {\n for_each = [1]\n novel = 1\n content {}\n}";
    let project = Project::new(&format!("resource \"t\" \"x\" {{\n{dynamic}\n}}"));
    assert_says(&reason(&project.v()), "does not know what novel does");
}

#[test]
fn what_an_escaping_block_sets_is_the_resources_own() {
    let project = Project::new("resource \"t\" \"x\" {\n _ { count = 3 }\n}");
    assert_eq!(configs(&project.inspect()), json!({"t.x": {"count": 3}}));
}

#[test]
fn a_state_store_is_not_taken_for_local_state() {
    let project = with("1", "terraform {\n state_store \"fs\" {}\n}").state(&[("t.x", json!({}))]);
    let refusal = project.load().unwrap_err();
    assert_says(&refusal, "state_store");
    assert_says(&refusal, "--state FILE");
}
