//! Many roots that call one module and keep their VMs in one project.

use std::path::Path;

use tfmend::sim::Google;

use crate::bench::{Bench, LATENCY, UNLIMITED, take_requests};
use crate::report::{Section, Target, grouped};
use crate::support::{Output, Project};
use crate::vms::{self, Vms};
use crate::{machine, measure};

const VMS_A_ROOT: usize = 10;
const MODULE: &str = "modules/service";
/// Beside the VMs, the module has this many files, each with this many firewall rules.
const FILES: usize = 10;
const RULES_A_FILE: usize = 10;
const BUCKET: &str = "states";

pub fn run(bench: &Bench) -> Section {
    let roots = bench.size(200);
    let count = roots * VMS_A_ROOT;
    let vms = Vms::new(count, count.div_ceil(50));
    let mut project = Project::default();
    let lines = write_module(&project);
    let names: Vec<_> = (0..roots).map(|number| write_root(&project, &vms, number)).collect();

    project.env("GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", vms.google.storage_endpoint());
    project.env("GOOGLE_OAUTH_ACCESS_TOKEN", Google::TOKEN);
    let arguments = format!("plan --json {UNLIMITED} {}", names.join(" "));
    let plan = bench.tfmend(&project, &arguments);
    let pinned = measure::under("/usr/bin/taskset", &["-c", &machine::first_core()], &plan);
    let mut pages = 0;
    let mut check = |output| {
        vms.check_plan(output);
        let requests = vms.google.requests();
        pages = pages.max(requests.iter().filter(|it| it.path.contains("/aggregated/")).count());
        take_requests(&vms.google, 0)
    };
    let all = bench.time(&format!("Local state, {} cores", machine::cores()), &plan, &mut check);
    let one = bench.time("Local state, 1 core", &pinned, &mut check);
    let logged: Output =
        bench.tfmend(&project, &format!("{arguments} -v")).output().unwrap().into();
    let parses = logged.stderr.matches(&format!("Parsing {MODULE}/main.tf")).count();
    assert!(parses > 0, "the log says nothing of {MODULE}");
    check(logged);

    names.iter().for_each(|root| move_state(&project, &vms, root));
    vms.google.set_latency(LATENCY);
    let remote = bench.time(
        "State in GCS, 50 ms a request",
        &bench.tfmend(&project, &arguments),
        &mut check,
    );

    let work = |what: &str| format!("{roots} roots: {what}");
    let in_turn = LATENCY.as_secs_f64() * roots as f64;
    let targets = vec![
        Target::at_most(
            &work("the whole plan, against downloading each state in turn"),
            remote.seconds() / in_turn,
            0.5,
            "×",
        ),
        Target::at_most(&work("parses of the shared module"), parses as f64, 1.0, ""),
        Target::at_most(&work("list pages fetched"), pages as f64, vms.pages() as f64, ""),
    ];
    let title = format!(
        "`plan` over {roots} roots, {} VMs, a module of {} lines",
        grouped(count),
        grouped(lines)
    );
    Section { title, rows: vec![all, one, remote], notes: Vec::new(), targets }
}

/// Returns how many lines it has.
fn write_module(project: &Project) -> usize {
    let vms = vms::resource(&VMS_A_ROOT.to_string(), "var.first + count.index");
    let mut files = vec![("main.tf".to_owned(), format!("variable \"first\" {{}}\n\n{vms}"))];
    files.extend((0..FILES).map(|file| {
        let rules = (0..RULES_A_FILE).map(|rule| firewall_rule(&format!("rule_{file}_{rule}")));
        (format!("firewall_{file}.tf"), rules.collect())
    }));
    for (name, text) in &files {
        project.write(Path::new(MODULE).join(name), text);
    }
    files.iter().map(|(_, text)| text.lines().count()).sum()
}

fn firewall_rule(name: &str) -> String {
    format!(
        r#"variable "{name}" {{
  description = "The ports to open for each protocol, and who may reach them."
  type        = object({{ ports = map(list(number)), sources = optional(list(string), []) }})
  default     = null
}}

resource "google_compute_firewall" "{name}" {{
  count         = var.{name} == null ? 0 : 1
  name          = replace("{name}-${{var.first}}", "_", "-")
  network       = "default"
  source_ranges = distinct(concat(["10.0.0.0/8"], var.{name}.sources))

  dynamic "allow" {{
    for_each = var.{name}.ports
    content {{
      protocol = allow.key
      ports    = [for port in allow.value : tostring(port)]
    }}
  }}
}}

"#
    )
}

/// Returns its directory.
fn write_root(project: &Project, vms: &Vms, number: usize) -> String {
    let (root, first) = (format!("teams/{number}"), number * VMS_A_ROOT);
    let call = format!("module \"it\" {{\n  source = \"../../{MODULE}\"\n  first  = {first}\n}}\n");
    project.write(format!("{root}/main.tf"), call);
    project.write(format!("{root}/provider.tf"), vms.provider());
    vms::write_state(&project.dir().join(&root), Some("module.it"), first..first + VMS_A_ROOT);
    root
}

fn move_state(project: &Project, vms: &Vms, root: &str) {
    let local = project.dir().join(root).join("terraform.tfstate");
    vms.google.put_file(BUCKET, &format!("{root}/default.tfstate"), project.read(&local));
    std::fs::remove_file(local).unwrap();
    let backend = format!("backend \"gcs\" {{\n bucket = \"{BUCKET}\"\n prefix = \"{root}\"\n}}");
    project.write(format!("{root}/backend.tf"), format!("terraform {{\n{backend}\n}}\n"));
}
