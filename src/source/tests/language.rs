//! Modules, repetition, blocks and references.

use super::*;

#[test]
fn values_flow_through_nested_modules_and_remember_their_origin() {
    let project = Project::new(
        r#"locals { teams = { etl = { size = 2 }, bi = { size = 1 } } }
        module "team" {
          for_each = local.teams
          source   = "./modules/team"
          size     = each.value.size
        }
        resource "t" "x" { v = { for name, team in module.team : name => team.zones } }"#,
    )
    .file(
        "modules/team/main.tf",
        r#"variable "size" {}
        module "vm" {
          count  = var.size
          source = "../vm"
          index  = count.index
        }
        output "zones" { value = module.vm[*].zone }"#,
    )
    .file(
        "modules/vm/main.tf",
        r#"variable "zone" { default = "auto" }
        variable "index" { type = string }
        resource "t" "vm" { v = var.zone }
        output "zone" { value = "${path.module}/${var.index}" }"#,
    );
    let root = project.inspect();
    let expected = json!({
        "t.x": {"v": {"bi": ["modules/vm/0"], "etl": ["modules/vm/0", "modules/vm/1"]}},
        "module.team[\"bi\"].module.vm[0].t.vm": {"v": "auto"},
        "module.team[\"etl\"].module.vm[0].t.vm": {"v": "auto"},
        "module.team[\"etl\"].module.vm[1].t.vm": {"v": "auto"},
    });
    assert_eq!(configs(&root), expected);
    let origin = &root.instances[1].config.get("v").unwrap().unwrap().origin;
    assert_eq!(project.relative(origin), "modules/vm/main.tf:1 (default of var.zone)");
}

#[test]
fn two_modules_may_use_each_others_outputs() {
    let project = Project::new(
        r#"module "a" {
          source = "./m"
          in     = module.b.fixed
        }
        module "b" {
          source = "./m"
          in     = module.a.echo
        }
        resource "t" "x" { v = module.b.echo }"#,
    )
    .file(
        "m/m.tf",
        "variable \"in\" {}\noutput \"fixed\" { value = 1 }\noutput \"echo\" { value = var.in }",
    );
    assert_eq!(plain(&project.v()), 1);
}

#[test]
fn dynamic_blocks_join_static_ones_in_order() {
    let project = Project::new(
        r#"variable "unset" {}
        resource "t" "x" {
          disk { size = 0 }
          dynamic "disk" {
            for_each = { b = [3], a = [1, 2] }
            iterator = d
            content {
              name = d.key
              dynamic "part" {
                for_each = d.value
                content { at = "${d.key}${part.key}=${part.value}" }
              }
            }
          }
          dynamic "none" {
            for_each = []
            content {}
          }
          some {}
          dynamic "some" {
            for_each = var.unset
            content {}
          }
          depends_on = [t.y]
          lifecycle { prevent_destroy = true }
          provisioner "local-exec" { command = self.id }
        }"#,
    );
    let disks = json!([
        {"size": 0},
        {"name": "a", "part": [{"at": "a0=1"}, {"at": "a1=2"}]},
        {"name": "b", "part": [{"at": "b0=3"}]},
    ]);
    assert_eq!(
        configs(&project.inspect()),
        json!({"t.x": {"disk": disks, "none": [], "some": "?"}})
    );
}

#[test]
fn what_terraform_would_reject_is_unknown_even_inside_try() {
    for (expression, expected) in [
        ("local.a", "depends on itself"),
        ("local.broken", "main.tf:4"),
        ("local.nope", "local.nope is not declared"),
        ("var.nope", "var.nope is not declared"),
        ("module.nope.x", "module.nope is not declared"),
        ("t.nope.id", "t.nope is not declared"),
        ("each.key", "for_each"),
        ("count.index", "count"),
        ("t.x.v", "depends on itself"),
    ] {
        let project = Project::new(&format!(
            "locals {{\n a = local.b\n b = local.a\n broken = [][0]\n}}\n\
             resource \"t\" \"x\" {{ v = try({expression}, 1) }}"
        ));
        assert_says(&reason(&project.v()), expected);
    }
}

#[test]
fn a_chain_of_references_ends_at_its_limit() {
    let chain = |length: usize| {
        let links: String = (0..length).map(|n| format!("l{n} = local.l{}\n", n + 1)).collect();
        Project::new(&format!(
            "locals {{\n{links}l{length} = 7\n}}\nresource \"t\" \"x\" {{ v = local.l0 }}"
        ))
        .v()
    };
    assert_eq!(plain(&chain(900)), 7);
    assert_says(&reason(&chain(3000)), "1,000 references");
}

#[test]
fn a_module_that_calls_itself_is_a_problem() {
    let root = Project::new("module \"a\" { source = \"./\" }\nmodule \"b\" { source = \"./\" }")
        .inspect();
    assert_says(&root.problems[0].to_string(), "calls itself");
}

#[test]
fn bad_repetition_is_a_problem_and_yields_no_value() {
    for repetition in [
        "count = -1",
        "count = 1.5",
        "count = null",
        "count = 1000001",
        "count = 1e300",
        "for_each = [\"a\"]",
        "for_each = toset([1])",
        "for_each = null",
        "for_each = toset([var.secret])",
        "for_each = toset([var.unset])",
        "count = 1\nfor_each = {}",
    ] {
        let project = Project::new(&format!(
            "variable \"unset\" {{}}\nvariable \"secret\" {{ sensitive = true }}\n\
             resource \"t\" \"x\" {{\n{repetition}\n}}\nresource \"t\" \"y\" {{}}"
        ));
        let root = project.var("secret=s").state(&[("t.y", json!({}))]).load().unwrap();
        assert_eq!((configs(&root), root.problems.len()), (json!({"t.y": {}}), 1), "{repetition}");
    }
}

fn referring(expression: &str) -> Project {
    let main = format!(
        r#"resource "t" "x" {{ v = {expression} }}
        resource "t" "made" {{
          for_each = toset(["a"])
          name     = "config"
          gap {{ zone = "auto" }}
        }}
        resource "t" "new" {{
          count = 2
          name  = "new-${{count.index}}"
          blank = null
          block {{ set = 1 }}
        }}
        data "d" "one" {{}}
        data "terraform_remote_state" "net" {{}}"#
    );
    let outputs =
        json!({"value": {"ids": ["b", "a"]}, "type": ["object", {"ids": ["set", "string"]}]});
    let sensitive = json!([[{"type": "get_attr", "value": "token"}]]);
    Project::new(&main).state(&[
        (
            "t.made[\"a\"]",
            json!({"id": u64::MAX, "name": "state", "gap": [{"zone": "stale", "computed": 1}]}),
        ),
        ("data.d.one", json!({"id": "d", "token": "s", "@sensitive_attributes": sensitive})),
        ("data.terraform_remote_state.net", json!({"outputs": outputs})),
    ])
}

#[test]
fn references_read_state_except_where_state_is_wrong_or_silent() {
    for (expression, expected) in [
        (r#"t.made["a"].id"#, json!(u64::MAX)),
        (r#"t.made["a"].name"#, json!("state")),
        (r#"t.made["a"].gap[0].zone"#, json!("auto")),
        (r#"[for made in t.made : made.gap[0].zone]"#, json!(["auto"])),
        (r#"try(tolist(t.made["a"].gap)[0].computed, 0)"#, json!(1)),
        (r#"try(t.made["b"].id, "none")"#, json!("none")),
        ("t.new[1].name", json!("new-1")),
        ("t.new[*].name", json!(["new-0", "new-1"])),
        ("t.new[0].*.name", json!(["new-0"])),
        ("t.new[*].id", json!(["?", "?"])),
        ("try(t.new[*].block[0].computed, 0)", json!("?")),
        ("length(t.new)", json!(2)),
        ("try(t.new[0].id, 0)", json!("?")),
        ("t.new[0].blank", json!("?")),
        ("try(t.new[0].block[0].computed, 0)", json!("?")),
        ("[for new in t.new : try(new.id, 0)]", json!(["?", "?"])),
        ("data.d.one.id", json!("d")),
        ("data.terraform_remote_state.net.outputs.ids", json!(["a", "b"])),
    ] {
        let root = referring(expression).load().unwrap();
        assert_eq!(configs(&root)["t.x"]["v"], expected, "{expression}");
    }
}

#[test]
fn the_keys_of_what_may_be_a_set_are_unknown_until_the_config_says_which() {
    for (collection, expected) in [
        ("data.d.x.all", json!(["?", "?"])),
        ("data.d.x.nested[0].all", json!(["?"])),
        ("values(data.d.x)[0]", json!(["?", "?"])),
        ("true ? data.d.x.all : []", json!(["?", "?"])),
        ("false ? data.d.x.all : [\"c\"]", json!(["?"])),
        ("false ? data.d.x.all : [\"c\", \"c\"]", json!("?")),
        ("true ? data.d.x.all : toset([\"c\"])", json!(["?", "?"])),
        ("false ? data.d.x.all : toset([\"c\"])", json!(["?"])),
        ("coalesce([\"c\", \"c\"], data.d.x.all)", json!("?")),
        ("coalesce([\"c\"], data.d.x.all)", json!(["?"])),
        ("coalesce(tolist([\"c\", \"c\"]), data.d.x.all)", json!([0, 1])),
        ("coalesce(null, data.d.x.all, [\"c\"])", json!(["?", "?"])),
        ("coalesce(data.d.x.all, toset([\"c\"]))", json!(["?", "?"])),
        ("tomap({ a = data.d.x.all, b = [] }).a", json!(["?", "?"])),
        ("module.m.untyped", json!(["?", "?"])),
        ("module.m.list", json!([0, 1])),
        ("tolist(data.d.x.all)", json!([0, 1])),
        ("data.d.x.all[*]", json!([0, 1])),
        ("toset(data.d.x.all)", json!(["a", "b"])),
        ("data.d.x.typed", json!([0])),
    ] {
        let main = format!(
            r#"data "d" "x" {{}}
            module "m" {{
              source  = "./m"
              list    = data.d.x.all
              untyped = data.d.x.all
            }}
            resource "t" "x" {{
              v = [for key, value in ({collection}) : key]
              dynamic "block" {{
                for_each = data.d.x.all
                content {{ pair = [block.key, block.value] }}
              }}
            }}"#
        );
        let module = r#"variable "list" { type = list(string) }
            variable "untyped" {}
            output "list" { value = var.list }
            output "untyped" { value = var.untyped }"#;
        let typed = json!({"value": ["a"], "type": ["list", "string"]});
        let data = json!({"all": ["a", "b"], "nested": [{"all": ["a"]}], "typed": typed});
        let root =
            Project::new(&main).file("m/m.tf", module).state(&[("data.d.x", data)]).inspect();
        let blocks = json!([{"pair": ["?", "a"]}, {"pair": ["?", "b"]}]);
        assert_eq!(configs(&root)["t.x"], json!({"v": expected, "block": blocks}), "{collection}");
    }
}

#[test]
fn a_value_from_state_says_so_and_keeps_its_secrecy() {
    let (id, token) = (referring("data.d.one.id").v(), referring("data.d.one.token").v());
    assert_says(&id.origin.to_string(), "data.d.one in state");
    assert_eq!((id.marks.sensitive, token.marks.sensitive), (false, true));
}

#[test]
fn what_state_marks_sensitive_is_marked_in_the_config_too() {
    let step = |name: &str| json!({"type": "get_attr", "value": name});
    let index = json!({"type": "index", "value": {"value": 0, "type": "number"}});
    let state = json!({"@sensitive_attributes": [[step("v"), index, step("key")]]});
    for body in ["v {\n key = 1\n size = 2\n}", "v = { key = 1, size = 2 }"] {
        let main = format!("resource \"t\" \"x\" {{\n{body}\n}}");
        let v = Project::new(&main).state(&[("t.x", state.clone())]).v();
        let sensitive = |name| v.get(name).unwrap().unwrap().marks.sensitive;
        assert_eq!((sensitive("key"), sensitive("size")), (true, false), "{body}");
    }
}

#[test]
fn ignore_changes_is_read_in_every_spelling() {
    for (written, expected) in [
        ("all", json!([[]])),
        (r#"["*"]"#, json!([[]])),
        (r#"[a[0].b, tags["x.y"], c.0.d]"#, json!([["a", "b"], ["tags", "x.y"], ["c", "d"]])),
        (
            r#"["a.0.b", "tags.%", "c.#", "d[0].e"]"#,
            json!([["a", "b"], ["tags"], ["c"], ["d", "e"]]),
        ),
    ] {
        let main =
            format!("resource \"t\" \"x\" {{\n lifecycle {{ ignore_changes = {written} }}\n}}");
        assert_eq!(
            json!(Project::new(&main).inspect().instances[0].ignored.paths),
            expected,
            "{written}"
        );
    }
}

#[test]
fn terraform_0_11_syntax_is_read() {
    let project = Project::new(
        r#"variable "names" {
          type    = "list"
          default = ["a", "b"]
        }
        variable "sizes" {
          type = "map"
          default {
            a = 1
          }
        }
        module "vm" {
          source = "./vm"
          names  = ["${var.names}"]
          "size" = "${var.sizes["a"]}"
        }"#,
    )
    .file(
        "vm/main.tf",
        r#"variable "names" { type = "list" }
        variable "size" {}
        variable "restart" { default = "false" }
        resource "t" "one" { count = 1 }
        resource "t" "vm" {
          count = "${length(var.names)}"
          name  = "${var.names[count.index]}-${var.size}"
          peers = ["${t.one.*.id}", "${t.one.id}", "${t.one.0.id}"]
          scheduling {
            "automatic_restart" = "${var.restart}"
          }
        }"#,
    )
    .file("terraform.tfstate", r#"{"version": 3, "modules": [{"path": ["root", "vm"], "resources": {"t.one": {"primary": {"id": "1"}}}}]}"#);
    let vm = |name| json!({"name": name, "peers": ["1", "1", "1"], "scheduling": [{"automatic_restart": "false"}]});
    let expected = json!({
        "module.vm.t.one[0]": {}, "module.vm.t.vm[0]": vm("a-1"), "module.vm.t.vm[1]": vm("b-1"),
    });
    assert_eq!(configs(&project.inspect()), expected);
}

#[test]
fn override_files_replace_attributes_one_by_one_and_blocks_by_type() {
    let project = Project::new(
        r#"variable "a" {
          type    = string
          default = 1
        }
        locals { b = 1 }
        resource "t" "x" {
          v    = [var.a, local.b]
          name = "base"
          disk { size = 1 }
          disk { size = 2 }
          lifecycle { ignore_changes = [name] }
        }"#,
    )
    .file(
        "a_override.tf",
        r#"variable "a" { default = 2 }
        locals { b = 2 }
        resource "t" "x" {
          name = "override"
          disk { kind = "ssd" }
          lifecycle { prevent_destroy = true }
        }"#,
    );
    let root = project.inspect();
    let expected = json!({"t.x": {"v": ["2", 2], "name": "override", "disk": [{"kind": "ssd"}]}});
    assert_eq!(configs(&root), expected);
    assert!(root.instances[0].ignored.covers(&["name"]));
}

#[test]
fn using_what_may_be_a_set_as_a_list_is_unknown_inside_try() {
    for (expression, expected) in [
        ("data.d.x.all[0]", json!("?")),
        ("tolist(data.d.x.all)[0]", json!("a")),
        ("data.d.x.unsorted[0]", json!("b")),
        ("data.d.x.nested[0].name", json!("n")),
        ("data.aws_availability_zones.x.names[1]", json!("b")),
        ("element(data.d.x.all, 1)", json!("b")),
        ("try(data.d.x.all[0], 0)", json!("?")),
        ("try(local.all[0], 0)", json!("?")),
        ("try((local.all)[0], 0)", json!("?")),
        ("try(data.d.x.nested[0].name, 0)", json!("?")),
        ("try(element(data.d.x.all, 1), 0)", json!("?")),
        ("try(concat(data.d.x.all, []), 0)", json!("?")),
        ("can(data.d.x.all[0])", json!("?")),
        ("try(data.d.x.all[2], 0)", json!(0)),
        ("try(local.first, 0)", json!("a")),
        ("try(tolist(data.d.x.all)[0], 0)", json!("a")),
        ("try(data.d.x.nested[*].name, 0)", json!(["n"])),
        ("try(data.d.x.typed[0], 0)", json!("a")),
    ] {
        let main = format!(
            r#"data "d" "x" {{}}
            data "aws_availability_zones" "x" {{}}
            locals {{
              all   = data.d.x.all
              first = data.d.x.unsorted[1]
            }}
            resource "t" "x" {{ v = {expression} }}"#
        );
        let typed = json!({"value": ["a"], "type": ["list", "string"]});
        let data = json!({
            "all": ["a", "b"], "unsorted": ["b", "a"], "nested": [{"name": "n"}], "typed": typed,
        });
        let zones = ("data.aws_availability_zones.x", json!({"names": ["a", "b"]}));
        let project = Project::new(&main).state(&[("data.d.x", data), zones]);
        assert_eq!(plain(&project.v()), expected, "{expression}");
    }
}
