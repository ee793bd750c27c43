//! `yamldecode`, which reads scalars by Terraform's own mix of YAML 1.1 and 1.2.

use std::collections::HashMap;

use bigdecimal::num_bigint::BigInt;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Tag};

use super::Reads::Everything;
use super::{Call, Function, Outcome, arguments};
use crate::hcl::{Failure, Value, limits, number};

pub(super) const FUNCTIONS: &[Function] =
    &[Function::new("yamldecode", 1..=1, Everything, yamldecode)];

/// A sequence or mapping that has not ended yet. A mapping's keys and values alternate.
#[derive(Default)]
struct Open {
    anchor: usize,
    nodes: Vec<Value>,
}

fn yamldecode(call: &Call<'_>) -> Outcome {
    let text = call.text(0)?;
    let (mut current, mut outer) = (Open::default(), Vec::new());
    let mut anchors = HashMap::<usize, Value>::new();
    for event in Parser::new_from_str(text.trim_start_matches('\u{feff}')) {
        // Parsers differ on what they refuse, so this is no error for `try` to catch.
        let Ok((event, _)) = event else { return call.unknown("tfmend cannot read the YAML") };
        let (anchor, node) = match event {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                let inner = Open { anchor: anchor_id, nodes: Vec::new() };
                outer.push(std::mem::replace(&mut current, inner));
                limits::check_nesting(outer.len())?;
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let ended = std::mem::replace(&mut current, outer.pop().unwrap_or_default());
                match event {
                    Event::SequenceEnd { .. } => (ended.anchor, Value::tuple(ended.nodes)),
                    _ => (ended.anchor, mapping(call, &ended.nodes)?),
                }
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                (anchor_id, scalar(call, &value, style, tag.as_deref())?)
            }
            Event::Alias { anchor_id, .. } => {
                let node = anchors.get(&anchor_id).cloned();
                (0, node.ok_or_else(|| Failure::new("An alias refers to itself"))?)
            }
            _ => continue,
        };
        node.check_limits()?;
        call.budget.spend(node.length().unwrap_or(1))?;
        anchors.insert(anchor, node.clone());
        current.nodes.push(node);
    }
    match current.nodes.as_slice() {
        [document] => Ok(document.clone()),
        [] => Err(Failure::new("The text holds no YAML document")),
        _ => Err(Failure::new("The text holds several YAML documents")),
    }
}

fn mapping(call: &Call<'_>, nodes: &[Value]) -> Outcome {
    let mut entries = Vec::new();
    for [key, value] in nodes.as_chunks().0 {
        if key.as_unknown().is_some() {
            return Ok(key.clone());
        }
        if key.as_str() != Some("<<") {
            entries.push((key.to_text()?, value.clone()));
        } else if value.as_entries().is_some() {
            entries.extend(arguments::entries(value)?);
            limits::check_elements(entries.len())?;
        } else {
            return call.unknown("tfmend merges only one YAML mapping at a time");
        }
    }
    Ok(Value::object(entries))
}

fn scalar(call: &Call<'_>, text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Outcome {
    match tag {
        Some(tag) if tag.is_yaml_core_schema_tag("str") => return Ok(Value::string(text)),
        Some(_) => return call.unknown("tfmend does not read YAML tags"),
        None if !matches!(style, ScalarStyle::Plain { .. }) => return Ok(Value::string(text)),
        None => {}
    }
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Value::bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Value::bool(false)
        }
        _ if is_unsure(text) => return call.unknown("tfmend cannot tell the type of a YAML value"),
        _ => match integer_with_base(text).map(Value::number) {
            Some(number) => number,
            None if text.parse::<f64>().is_ok() && text.contains(|c: char| c.is_ascii_digit()) => {
                Value::number(number::parse(text)?)
            }
            None => Value::string(text),
        },
    })
}

fn integer_with_base(text: &str) -> Option<BigInt> {
    let (digits, base) = match text.split_at_checked(2)? {
        ("0x", digits) => (digits, 16),
        ("0o", digits) => (digits, 8),
        _ => return None,
    };
    let is_plain = digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    u64::from_str_radix(digits, base).ok().filter(|_| is_plain).map(BigInt::from)
}

/// Dates, which Terraform rewrites, and numbers that are not finite.
fn is_unsure(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
    let date: Vec<_> = text.split(['T', 't', ' ']).next().unwrap_or(text).split('-').collect();
    matches!(date[..], [year, month, day] if year.len() == 4 && month.len() <= 2 && day.len() <= 2
        && date.iter().all(|part| is_digits(part)))
        || [".inf", ".nan"].iter().any(|word| unsigned.eq_ignore_ascii_case(word))
}
