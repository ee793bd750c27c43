//! Which provider block each instance uses.

use super::*;

const MAIN: &str = r#"
provider "t" {
  host    = "default"
  version = "~> 1.0"
}
provider "t" {
  alias = "prod"
  host  = module.workspace.url
}
module "workspace" { source = "./workspace" }
resource "t" "plain" {}
resource "t" "aliased" { provider = t.prod }
resource "t" "quoted" { provider = "t.prod" }
resource "t" "mistyped" { provider = t.pord }
resource "u_v" "implied" {}
module "inherits" { source = "./m" }
module "passed" {
  source    = "./m"
  providers = { t = t.prod, t.second = t }
}
module "own" { source = "./own" }
"#;

fn project() -> Project {
    Project::new(MAIN)
        .file("workspace/main.tf", "resource \"w\" \"this\" {}\noutput \"url\" { value = \"https://${w.this.host}\" }")
        .file("m/main.tf", "provider \"t\" { alias = \"second\" }\nresource \"t\" \"a\" {}\nresource \"t\" \"b\" { provider = t.second }")
        .file("own/main.tf", "provider \"t\" { host = \"own\" }\nresource \"t\" \"a\" {}")
        .state(&[("module.workspace.w.this", json!({"host": "prod"}))])
}

fn by_address(root: &Root, view: impl Fn(&Instance) -> Json) -> Json {
    root.instances.iter().map(|instance| (&instance.address, view(instance))).collect()
}

#[test]
fn providers_are_chosen_passed_and_inherited_as_in_terraform() {
    let (default, prod) = (json!({"host": "default"}), json!({"host": "https://prod"}));
    let expected = json!({
        "t.plain": default, "t.aliased": prod, "t.quoted": prod, "t.mistyped": "?", "u_v.implied": {},
        "module.inherits.t.a": default, "module.inherits.t.b": {},
        "module.passed.t.a": prod, "module.passed.t.b": default,
        "module.own.t.a": {"host": "own"}, "module.workspace.w.this": {},
    });
    assert_eq!(
        by_address(&project().inspect(), |instance| plain(&instance.provider.settings)),
        expected
    );
}

#[test]
fn a_provider_is_matched_by_its_source_under_any_local_name() {
    let requires = |name| {
        format!(
            "terraform {{\n required_providers {{\n {name} = {{ source = \"acme/t\" }}\n }}\n}}\n"
        )
    };
    let project = Project::new(
        &(requires("mine")
            + "provider \"mine\" { host = \"h\" }\nmodule \"m\" { source = \"./m\" }"),
    )
    .file("m/main.tf", &(requires("t") + "resource \"t\" \"x\" {}"));
    assert_eq!(plain(&project.inspect().instances[0].provider.settings), json!({"host": "h"}));
}

#[test]
fn a_profile_for_an_alias_wins_over_a_general_one() {
    for alias in ["prod", "t.prod"] {
        let mut project = project();
        project.inputs.profiles =
            vec![(Some(alias.into()), "special".into()), (None, "general".into())];
        let profiles =
            by_address(&project.load().unwrap(), |instance| json!(instance.provider.profile));
        assert_eq!(profiles["t.plain"], "general");
        assert_eq!(profiles["module.passed.t.a"], "special");
    }
}

#[test]
fn a_profile_for_an_alias_that_no_root_has_is_refused() {
    let mut project = project();
    project.inputs.profiles = vec![(Some("stage".into()), "p".into())];
    assert_says(&project.load().unwrap_err(), "stage");
}
