//! The types that outputs, overrides and providers give to values.

use super::*;

fn with(expression: &str, rest: &str) -> Project {
    Project::new(&format!("resource \"t\" \"x\" {{ v = {expression} }}\n{rest}"))
}

#[test]
fn an_output_takes_its_type_and_its_defaults() {
    for (of, value, expected) in [
        ("object({ gb = optional(number, 20) })", "{}", json!({"gb": 20})),
        ("set(string)", r#"["b", 1, "b"]"#, json!(["1", "b"])),
        ("number", r#""x""#, json!("?")),
        ("nosuch", "1", json!("?")),
    ] {
        let in_json = json!({"output": {"o": {"type": of, "value": format!("${{{value}}}")}}});
        let in_hcl = format!("output \"o\" {{\n type = {of}\n value = {value}\n}}");
        for (file, text) in [("m/m.tf", in_hcl), ("m/m.tf.json", in_json.to_string())] {
            let project = with("try(module.m.o, 500)", r#"module "m" { source = "./m" }"#);
            assert_eq!(plain(&project.file(file, &text).v()), expected, "{text}");
        }
    }
}

#[test]
fn a_default_is_converted_by_its_own_type_and_then_by_each_override() {
    for (base, over, expected) in [
        ("type = number\ndefault = \"01\"", "type = string", json!("1")),
        ("type = number\ndefault = 1", "type = string\ndefault = \"01\"", json!("01")),
        ("type = set(string)\ndefault = [2, 1, 2]", "type = list(string)", json!(["1", "2"])),
        ("type = object({ a = optional(number, 1) })", "default = {}", json!({"a": 1})),
        ("default = {}", "type = object({ a = optional(number, 2) })", json!("?")),
    ] {
        let block = |body| format!("variable \"n\" {{\n{body}\n}}");
        let project = with("var.n", &block(base)).file("override.tf", &block(over));
        assert_eq!(plain(&project.v()), expected, "{base} under {over}");
    }
}

#[test]
fn what_is_not_applied_yet_may_take_another_type_from_its_provider() {
    let resource = r#"resource "t" "new" {
          fifo   = "false"
          port   = 80
          padded = "080"
          name   = "q"
          sorted = ["a", "b"]
          zones  = ["b", "a"]
          tags   = { a = "x" }
        }"#;
    for (expression, expected) in [
        ("t.new.fifo == false", json!("?")),
        (r#"t.new.port == "80""#, json!("?")),
        ("t.new.padded", json!("?")),
        (r#"join("", t.new.zones)"#, json!("?")),
        (r#"try(t.new.tags.b, "none")"#, json!("?")),
        ("t.new.fifo ? 1 : t.new.port + 1", json!(81)),
        (r#"t.new.name == "q""#, json!(true)),
        (r#"join("", t.new.sorted)"#, json!("ab")),
        ("t.new.tags.a", json!("x")),
    ] {
        assert_eq!(plain(&with(expression, resource).v()), expected, "{expression}");
    }
}

#[test]
fn a_value_of_unsure_type_is_known_only_to_an_attribute_that_converts_it() {
    let value = "true ? 50 : timestamp()";
    let any_type = format!("resource \"terraform_data\" \"x\" {{ input = {value} }}");
    let expected = json!({"t.x": {"v": 50}, "terraform_data.x": {"input": "?"}});
    assert_eq!(configs(&with(value, &any_type).inspect()), expected);
}

#[test]
fn a_null_or_an_empty_collection_in_state_may_have_any_type() {
    let attributes = json!({"none": null, "list": [], "tags": {"a": "x"}});
    let resource = json!({"mode": "data", "type": "t", "name": "s", "instances": [{"attributes": attributes}]});
    let state = json!({"version": 4, "terraform_version": "1.15.5", "resources": [resource]});
    for (expression, expected) in [
        ("(true ? 1 : one(data.t.s.list)) == 1", json!("?")),
        (r#"try(local.one ? "y" : "n", "f")"#, json!("?")),
        ("can(tobool(local.one))", json!("?")),
        (r#"try(lookup(data.t.s.tags, "b", []), "f")"#, json!("?")),
        (r#"try(true ? ["a"] : data.t.s.none, "f")"#, json!("?")),
        (r#"try(coalesce(data.t.s.none, ["a"]), "f")"#, json!("?")),
        (r#"try(merge(data.t.s.none, { a = 1 }), "f")"#, json!("?")),
        (r#"try(tolist(data.t.s.none), "f")"#, json!("?")),
        (r#"try(lookup(data.t.s.tags, "b", "d"), "f")"#, json!("d")),
        (r#"try(coalesce(data.t.s.none, "d"), "d")"#, json!("d")),
    ] {
        let rest = "data \"t\" \"s\" {}\nlocals { one = true ? 1 : data.t.s.none }";
        let project = with(expression, rest).file("terraform.tfstate", &state.to_string());
        assert_eq!(plain(&project.v()), expected, "{expression}");
    }
}

#[test]
fn a_bool_that_terraform_0_11_takes_as_text_is_unknown() {
    let attributes = json!({"on": "true", "name": "1", "tags.%": "1", "tags.a": "true"});
    let resources = json!({"t.x": {"primary": {"id": "1", "attributes": attributes}}});
    let state = json!({"version": 3, "modules": [{"path": ["root"], "resources": resources}]});
    let project = Project::new(
        r#"variable "flag" { default = true }
        resource "t" "x" {
          on   = "${var.flag}"
          name = "${var.flag}"
          tags = { a = "${var.flag}" }
          v    = "f-${var.flag}"
        }"#,
    );
    let root = project.file("terraform.tfstate", &state.to_string()).inspect();
    assert_eq!(
        configs(&root)["t.x"],
        json!({"on": true, "name": "?", "tags": {"a": "?"}, "v": "?"})
    );
}
