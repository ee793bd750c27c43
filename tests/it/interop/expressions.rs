//! `tfmend inspect` against real Terraform and OpenTofu, on seeded random expressions.
//!
//! Set `TFMEND_SEED` to try other expressions.

use serde_json::Value as Json;

use super::tool;
use crate::support::{Output, Project};

const CASES: usize = 600;
const DEPTH: usize = 3;

/// A symbol, its leaves, and its compound forms. In a form, `@X` stands for an expression of
/// symbol `X`. Alternatives are split at ` | ` and at line ends.
const GRAMMAR: &[(char, &str, &str)] = &[
    (
        'N',
        r#"0 | 1 | 2 | 3 | 7 | (-1) | (-12) | 0.5 | 1.1 | 255 | 1234567 | 1e-5 | "4""#,
        r#"(@N + @N) | (@N - @N) | (@N * @N) | (@N / 8) | (@N % 3) | (-(@N)) | (@B ? @N : @N)
        abs(@N) | ceil(@N) | floor(@N) | max(@N, @N) | min([@N, @N]...) | sum([@N, @N]) | signum(@I)
        length(@S) | length(@L) | length(@M) | tonumber(@S) | parseint(@S, 36) | index(@L, @S)
        (@I / length("abc")) | (log(@P, 7) * @I) | pow(@I, 3) | ceil(log(@P, @P)) | timecmp(@T, @T) | try(@N, @N)"#,
    ),
    ('I', "0 | 1 | 2 | 3 | (-1)", "length(@L)"),
    ('P', "2 | 3 | 5 | 10 | 125 | 243 | 1000", ""),
    (
        'B',
        r#"true | false | "true""#,
        r#"(!@B) | (try(@B, true) && try(@B, true)) | (try(@B, false) || try(@B, false)) | (@N < @N)
        (@N >= @N) | (@A == @A) | (@L != @L) | can(@A) | contains(@L, @S) | alltrue([@B, @B])
        anytrue([@B, null]) | startswith(@S, @S) | endswith(@S, @S) | strcontains(@S, @S) | tobool(@S)"#,
    ),
    (
        'S',
        r#""" | "a" | "b" | "10" | "true" | "Hello, World" | " x y " | "a\nb\n" | "é\u0301<ß>" | "a/b.c""#,
        r#""a${@S}-${@N}" | "%{ if @B }y%{ else ~} ${@B}%{ endif }" | "%{ for v in @L }${v},%{ endfor }"
        (@B ? @S : @N) | upper(@S) | lower(@S) | title(@S) | strrev(@S) | trimspace(@S) | chomp(@S)
        trim(@S, @S) | trimprefix(@S, @S) | trimsuffix(@S, @S) | substr(@S, @I, @I) | indent(2, @S)
        replace(@S, @S, @S) | replace(@S, "/(\\w)\\b/", "<$1>") | regex("[a-z]+", @S) | join(@S, @L)
        format("%5s/%-4.1s/%q", @S, @S, @S) | format("%03d %#x %v", @I, @P, @N) | tostring(@N)
        format("%.2f %e %g %.3G", @N, @N, @N, @N) | jsonencode(@A) | yamlencode(@A) | md5(@S)
        sha256(@S) | base64encode(@S) | base64decode(base64encode(@S)) | urlencode(@S) | dirname(@S)
        basename(@S) | textencodebase64(@S, "UTF-16LE") | uuidv5("dns", @S) | coalesce(@S, @S, @N)
        formatdate("EEE D MMM YYYY H:mm aa ZZZ", @T) | element(@L, length(@S)) | (@L)[@I]
        cidrsubnet("10.0.0.0/8", 8, @P) | cidrhost("fd00::/112", @I) | lookup(@M, @S, "none")"#,
    ),
    (
        'T',
        r#""2024-02-29T23:59:59Z" | "1999-12-31T12:00:00.5-08:00" | "2024-03-01T05:29:59+05:30""#,
        r#"timeadd(@T, "${@I}h") | timeadd(@T, "-90m1.5s") | yamldecode(@T)"#,
    ),
    (
        'L',
        r#"[] | ["a", "b"] | ["b", "", "b"] | [1, "a"] | tolist(["10", "9"]) | toset(["b", "a"])"#,
        r#"[@S, @S] | [@N, @S] | (@B ? @L : @L) | tolist(@L) | toset(@L) | concat(@L, @L) | sort(@L)
        distinct(@L) | compact(@L) | reverse(@L) | flatten([@L, [@L]]) | slice(@L, 0, @I) | keys(@M)
        values(@M) | split(@S, @S) | range(@I, 4) | setunion(@L, @L) | setsubtract(@L, @L)
        setintersection(@L, @L) | coalescelist(@L, @L) | formatlist("%s-%s", @L, @S) | (@A)[*]
        [for v in @L : "${v}!" if v != @S] | [for k, v in @M : k] | [@M, @M][*].a | regexall(".", @S)"#,
    ),
    (
        'M',
        r#"{} | { a = 1 } | { a = "x", b = 2 } | tomap({ b = "y" })"#,
        r#"{ a = @S, b = @N } | { (@S) = @A } | (@B ? @M : @M) | tomap(@M) | merge(@M, null, @M)
        zipmap([@S, @S], [@A, @A]) | { for v in @L : v => @N } | { for k, v in @L : v => k... }
        transpose({ a = @L, b = @L })"#,
    ),
    (
        'A',
        r#"null | 1 | "a" | true | [] | {}"#,
        r#"@N | @B | @S | @L | @M | [@A, @A] | { a = @A } | (@B ? @A : @A) | tolist([@A, @A])
        try(@A, @A) | one(@L) | chunklist(@L, 2) | setproduct(@L, @L) | jsondecode(jsonencode(@A))
        yamldecode(yamlencode(@A))"#,
    ),
];

fn generate(random: &mut fastrand::Rng, symbol: char, depth: usize) -> String {
    let (_, leaves, compounds) = GRAMMAR.iter().find(|rule| rule.0 == symbol).unwrap();
    let is_leaf = depth == 0 || compounds.is_empty() || (depth < DEPTH && random.u8(..4) == 0);
    let forms = if is_leaf { leaves } else { compounds };
    let forms: Vec<_> = forms.lines().flat_map(|line| line.trim().split(" | ")).collect();
    let mut pieces = random.choice(forms).unwrap().split('@');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        text += &generate(random, piece.chars().next().unwrap(), depth - 1);
        text += &piece[1..];
    }
    text
}

/// Each input is the JSON text of a value, which keeps every digit, or the word for a failure.
fn config(expressions: &[String]) -> String {
    let resource = |(at, expression)| {
        let input = format!("try(jsonencode({expression}), \"fails\")");
        format!("resource \"terraform_data\" \"c{at}\" {{\n  input = {input}\n}}\n")
    };
    expressions.iter().enumerate().map(resource).collect()
}

fn input<'a>(instances: &'a Json, at: usize, pointer: &str) -> &'a Json {
    let address = format!("terraform_data.c{at}");
    let instance = instances.as_array().unwrap().iter().find(|it| it["address"] == address);
    instance.unwrap().pointer(pointer).unwrap_or(&Json::Null)
}

/// As `==`, but Terraform writes `-0` for a zero that is equal to any other.
fn same(real: &Json, ours: &Json) -> bool {
    match (real, ours) {
        (Json::Array(real), Json::Array(ours)) => {
            real.len() == ours.len() && real.iter().zip(ours).all(|(a, b)| same(a, b))
        }
        (Json::Object(real), Json::Object(ours)) => {
            real.keys().eq(ours.keys()) && real.values().zip(ours.values()).all(|(a, b)| same(a, b))
        }
        _ => real == ours || (real.as_f64() == Some(0.0) && *ours == 0),
    }
}

fn agrees_with(tool: &str, program: &str) {
    let seed = std::env::var("TFMEND_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let symbols = "NBSSSLLMAA".chars().cycle().take(CASES);
    let expressions: Vec<_> = symbols.map(|symbol| generate(&mut random, symbol, DEPTH)).collect();
    let project = Project::new(&config(&expressions));
    let run = |arguments: &[&str]| {
        let mut command = tool::command(tool, program, &project);
        Output::from(command.env("CHECKPOINT_DISABLE", "1").args(arguments).output().unwrap())
    };
    run(&["plan", "-no-color", "-out=plan"]).exits(0);
    let real = run(&["show", "-json", "plan"]).exits(0);
    let ours = project.json("inspect").exits(0);

    let (mut differences, mut failures) = (Vec::new(), 0);
    for (at, expression) in expressions.iter().enumerate() {
        let real = input(&real.json()["resource_changes"], at, "/change/after/input");
        let ours = input(&ours.json()["instances"], at, "/values/input");
        failures += usize::from(real == "fails");
        if !same(real, ours) {
            differences.push(format!("{expression}\n  {program}: {real}\n  tfmend: {ours}"));
        }
    }
    assert!(differences.is_empty(), "seed {seed}:\n{}", differences.join("\n"));
    assert!((1..CASES / 2).contains(&failures), "{failures} of the expressions fail");
}

#[test]
#[ignore = "needs Terraform: run scripts/interop"]
fn random_expressions_give_terraforms_values() {
    agrees_with("terraform", "terraform");
}

#[test]
#[ignore = "needs OpenTofu: run scripts/interop"]
fn random_expressions_give_opentofus_values() {
    agrees_with("opentofu", "tofu");
}
