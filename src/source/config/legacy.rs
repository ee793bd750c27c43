//! Parses what Terraform 0.11 allowed in a body and today's HCL does not: quoted names, and a
//! comma after an attribute.
//!
//! Only a line that the parser refuses is rewritten, so strings and heredocs are never touched.

use std::sync::LazyLock;

use regex::Regex;

use crate::hcl::{self, Body};
use crate::problem::Problem;

/// A quoted name may hold any character, so it passes through the parser as this and its hex.
const ENCODED: &str = "tfmend-quoted-";

/// Each rewritten line costs another parse. This bounds the bytes parsed for one file.
const WORK_LIMIT: usize = 64 << 20;

pub fn parse(mut text: String, file: &str) -> Result<Body, Problem> {
    let mut work = 0;
    loop {
        let problem = match hcl::parse_file(&text, file) {
            Ok(mut body) => {
                decode_names(&mut body);
                return Ok(body);
            }
            Err(problem) => problem,
        };
        work += text.len();
        let line = problem.place.as_ref().and_then(|place| place.line);
        text = line
            .filter(|_| work <= WORK_LIMIT)
            .and_then(|line| rewrite(&text, line))
            .ok_or(problem)?;
    }
}

fn rewrite(text: &str, line_number: usize) -> Option<String> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^(?:\s*|\s*[\w-][^=#/]*\{\s*)("[^"\\$]+")\s*[={"]"#)
            .expect("the pattern is valid")
    });
    static COMMA: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"[\w"\]}](,)\s*(?:(?:#|//)[^"]*)?$"#).expect("the pattern is valid")
    });
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(line_number.checked_sub(1)?).map(str::len).sum();
    let line = lines.next()?;
    let (found, replacement) = match QUOTED.captures(line).and_then(|found| found.get(1)) {
        Some(name) => (name, format!("{ENCODED}{} ", hex::encode(name.as_str().trim_matches('"')))),
        None => (COMMA.captures(line)?.get(1)?, String::new()),
    };
    let mut text = text.to_owned();
    text.replace_range(start + found.start()..start + found.end(), &replacement);
    Some(text)
}

fn decode_names(body: &mut Body) {
    let decode = |name: &mut String| {
        if let Some(bytes) = name.strip_prefix(ENCODED).and_then(|digits| hex::decode(digits).ok())
        {
            *name = String::from_utf8_lossy(&bytes).into_owned();
        }
    };
    body.attributes.iter_mut().for_each(|attribute| decode(&mut attribute.name));
    for block in &mut body.blocks {
        decode(&mut block.kind);
        decode_names(&mut block.body);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_names_and_commas_are_read_and_text_is_left_alone() {
        let text = "\"labels\" {\r\n  \"k8s.io/role\" = \"a,\", # why\n  b = <<EOF\n\"c\" = 1,\nEOF\n}\nd { \"e\" = \"f\" }\n";
        let body = parse(text.to_owned(), "main.tf").unwrap();
        let attributes = body.blocks.iter().flat_map(|block| {
            let attributes = block.body.attributes.iter();
            attributes.map(|it| {
                (&*block.kind, &*it.name, it.expr.as_str().unwrap(), it.place.line.unwrap())
            })
        });
        let expected = [
            ("labels", "k8s.io/role", "a,", 2),
            ("labels", "b", "\"c\" = 1,\n", 3),
            ("d", "e", "f", 7),
        ];
        assert_eq!(attributes.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_real_error_is_still_reported_at_its_line() {
        let problem = parse("a {\n  \"b\" = 1\n  c = = 2,\n}\n".to_owned(), "main.tf").unwrap_err();
        assert_eq!(problem.place.unwrap().line, Some(3));
    }
}
