//! Where variables get their values, and when a default is in doubt.

use super::*;

const ZONE: &str = r#"
variable "zone" { default = "default" }
resource "t" "x" { v = var.zone }
"#;

#[test]
fn each_source_overrides_those_before_it() {
    type Layer = fn(Project) -> Project;
    let layers: [(Layer, &str, &str); 9] = [
        (|p| p, "default", "main.tf:2 (default of var.zone)"),
        (|p| p.env(&[("TF_VAR_zone", "")]), "", "TF_VAR_zone"),
        (|p| p.file("terraform.tfvars", "\nzone = \"a\""), "a", "terraform.tfvars:2 (var.zone)"),
        (
            |p| p.file("terraform.tfvars.json", r#"{"zone": "${b}"}"#),
            "${b}",
            "terraform.tfvars.json:1 (var.zone)",
        ),
        (
            |p| p.file("a.auto.tfvars.json", r#"{"zone": "c"}"#),
            "c",
            "a.auto.tfvars.json:1 (var.zone)",
        ),
        (
            |p| p.file("b.auto.tfvars", "\u{feff}zone = \"d\"\r\n"),
            "d",
            "b.auto.tfvars:1 (var.zone)",
        ),
        (|p| p.env(&[("TF_CLI_ARGS_plan", "-no-color -var 'zone=e f'")]), "e f", "--var zone"),
        (|p| p.var("zone=g=h"), "g=h", "--var zone"),
        (
            |p| p.file("env/p.tfvars", "zone = \"i\"").var_file("env/p.tfvars"),
            "i",
            "env/p.tfvars:1 (var.zone)",
        ),
    ];
    let mut project = Project::new(ZONE);
    for (layer, value, origin) in layers {
        project = layer(project);
        let v = project.v();
        assert_eq!((plain(&v), project.relative(&v.origin).as_str()), (json!(value), origin));
    }
}

#[test]
fn text_from_outside_is_parsed_only_for_types_that_need_it() {
    for (declaration, text, expected) in [
        ("", "[1]", json!("[1]")),
        ("type = string", "[1]", json!("[1]")),
        ("type = number", "0", json!(0)),
        ("type = bool", "false", json!(false)),
        ("type = any", "[1]", json!([1])),
        ("type = set(string)", r#"["b", 1, "b"]"#, json!(["1", "b"])),
        (r#"type = "map""#, "{a = 1}", json!({"a": 1})),
        ("type = object({a = optional(number, 5)})", "{}", json!({"a": 5})),
        ("type = number", "many", json!("?")),
        ("type = list(string)", "[", json!("?")),
    ] {
        let main =
            format!("variable \"a\" {{ {declaration} }}\nresource \"t\" \"x\" {{ v = var.a }}");
        assert_eq!(
            plain(&Project::new(&main).env(&[("TF_VAR_a", text)]).v()),
            expected,
            "{declaration}"
        );
    }
}

#[test]
fn null_takes_the_default_only_where_a_variable_is_not_nullable() {
    let project = Project::new("module \"m\" {\n source = \"./m\"\n a = null\n b = null\n}").file(
        "m/main.tf",
        r#"variable "a" { default = 1 }
        variable "b" {
          default  = 2
          nullable = false
        }
        resource "t" "x" { v = [var.a, var.b] }"#,
    );
    assert_eq!(configs(&project.inspect()), json!({"module.m.t.x": {"v": [null, 2]}}));
}

#[test]
fn an_unset_variable_is_unknown_even_inside_try() {
    let project = Project::new("variable \"a\" {}\nresource \"t\" \"x\" { v = try(var.a, 1) }");
    assert_says(
        &project.relative(&reason(&project.v())),
        "var.a has no value (main.tf:1). Pass --var",
    );
    assert_eq!(project.inspect().info.unset_variables, ["a"]);
}

#[test]
fn bad_variable_inputs_are_refused_without_showing_a_value() {
    for (project, expected) in [
        (Project::new(ZONE).var("SECRET"), "NAME=VALUE"),
        (Project::new(ZONE).var("zome=SECRET"), "zome"),
        (Project::new(ZONE).var_file("absent.tfvars"), "absent.tfvars"),
        (Project::new(ZONE).file("terraform.tfvars", "zone = \"SECRET"), "terraform.tfvars:1"),
        (Project::new(ZONE).file("terraform.tfvars.json", "\"SECRET\""), "terraform.tfvars.json"),
        (Project::new(ZONE).env(&[("TF_CLI_ARGS", "-var 'zone=SECRET")]), "TF_CLI_ARGS"),
    ] {
        let message = project.state(&[("t.x", json!({}))]).load().unwrap_err();
        assert!(message.contains(expected) && !message.contains("SECRET"), "{message}");
    }
}

#[test]
fn a_sensitive_variable_marks_all_that_comes_from_it() {
    let main = r#"variable "s" { sensitive = true }
        resource "t" "x" { v = { secret = "a-${var.s}", open = 1 } }"#;
    let v = Project::new(main).var("s=x").v();
    assert!(v.get("secret").unwrap().unwrap().marks.sensitive);
    assert!(!v.get("open").unwrap().unwrap().marks.sensitive);
}

#[test]
fn a_default_is_doubted_when_a_forgotten_file_sets_it_otherwise() {
    let prod = "zone = \"prod\"";
    let forgotten = || Project::new(ZONE).file("env/prod.tfvars", prod);
    let in_repository = || Project::new(ZONE).file("../.git/HEAD", "");
    let trusting = |mut project: Project| {
        project.inputs.trust_defaults = true;
        project
    };
    let cloud = || Project::new(ZONE).file("cloud.tf", "terraform {\n cloud {}\n}");
    for (case, project, doubt) in [
        ("under the root", forgotten(), Some("env/prod.tfvars")),
        (
            "as JSON",
            Project::new(ZONE).file("p.tfvars.json", r#"{"zone": "p"}"#),
            Some("p.tfvars.json"),
        ),
        (
            "in the repository",
            in_repository().file("../vars/p.tfvars", prod),
            Some("vars/p.tfvars"),
        ),
        ("in HCP Terraform", cloud(), Some("HCP Terraform")),
        ("the same value", Project::new(ZONE).file("p.tfvars", "zone = \"default\""), None),
        (
            "another root's",
            in_repository().file("../b/p.tfvars", prod).file("../b/main.tf", ""),
            None,
        ),
        ("other variables", in_repository().file("../p.tfvars", "zone = \"p\"\nother = 1"), None),
        ("outside a repository", Project::new(ZONE).file("../p.tfvars", prod), None),
        ("--var", forgotten().var("zone=default"), None),
        ("--var-file", forgotten().file("env/dev.tfvars", "").var_file("env/dev.tfvars"), None),
        ("--trust-defaults", trusting(forgotten()), None),
        ("--trust-defaults in HCP Terraform", trusting(cloud()), None),
    ] {
        let v = project.v();
        assert_eq!(plain(&v), "default", "{case}");
        assert_eq!(v.marks.doubt.is_some(), doubt.is_some(), "{case}");
        if let (Some(found), Some(expected)) = (v.marks.doubt, doubt) {
            assert_says(&found.to_string(), expected);
        }
    }
}

#[test]
fn doubt_follows_a_default_through_for_each_and_dynamic_blocks() {
    let project = Project::new(
        r#"variable "some" { default = { a = 1 } }
        variable "none" { default = [] }
        resource "t" "x" {
          for_each = var.some
          key      = each.key
          value    = each.value
          dynamic "some" {
            for_each = var.some
            content { literal = 1 }
          }
          dynamic "none" {
            for_each = var.none
            content { literal = 1 }
          }
        }"#,
    );
    let root = project.file("p.tfvars", "some = { a = 2 }\nnone = [1]").inspect();
    let get = |name| root.instances[0].config.get(name).unwrap().unwrap();
    let literal = get("some").get("literal").unwrap().unwrap();
    assert!([get("key"), get("value"), literal].iter().all(|found| found.marks.doubt.is_some()));
    assert_says(&reason(get("none")), "p.tfvars");
}

#[test]
fn a_default_is_assumed_by_all_that_it_decides() {
    let main = |body: &str| {
        format!(
            r#"variable "n" {{ default = 1 }}
            variable "none" {{ default = null }}
            module "m" {{
              source = "./m"
              count  = var.n
            }}
            resource "t" "counted" {{
              count = var.n
              name  = "a"
            }}
            resource "t" "made" {{ gap = var.none }}
            resource "t" "x" {{
              {body}
            }}"#
        )
    };
    let dynamic = "dynamic \"v\" {\n for_each = range(var.n - 1)\n content {}\n}";
    for (body, is_assumed) in [
        (r#"v = try(t.counted[0].name, "b")"#, true),
        ("v = try(t.counted[1].name, 2)", true),
        ("v = try(module.m[0].o, 2)", true),
        ("v = length(module.m)", true),
        ("v = try([[0, 0][var.n], 1][1], 2)", true),
        ("v = convert({ a = var.none }, object({ a = optional(number, 2) })).a", true),
        ("v = t.made.gap", true),
        (dynamic, true),
        (&format!("{dynamic}\nv {{ a = 1 }}"), true),
        ("v = t.counted[0].name", false),
        ("v = try(true ? 1 : var.n, 2)", false),
    ] {
        let project = Project::new(&main(body)).file("m/m.tf", r#"output "o" { value = 1 }"#);
        let root = project.state(&[("t.made", json!({"gap": "a"}))]).load().unwrap();
        let x = root.instances.iter().find(|instance| instance.address == "t.x").unwrap();
        let v = x.config.get("v").unwrap().unwrap();
        assert_eq!(!v.assumptions().is_empty(), is_assumed, "{body}");
    }
}
