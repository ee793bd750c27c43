//! Fleets of Google VMs, cloned from one that real Terraform created.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use serde_json::{Value as Json, json};
use tfmend::sim::{Google, Server};

use crate::support::{Output, Project};

macro_rules! sample {
    ($file:literal) => {
        include_str!(concat!("../../tests/data/samples/google-vm-6.7.0/", $file))
    };
}

/// What the sample has, and each clone has its own of.
const NAME: &str = "vm-0";
const ID: u64 = 7_364_019_283_746_501_001;
const ENDPOINT: &str = "http://127.0.0.1:8471/compute/v1/";

/// The most VMs in a page of Google's list.
const PAGE: usize = 500;

/// VMs `vm-0`, `vm-1` and so on in one project. Those that differ restart automatically.
pub struct Vms {
    pub google: Server<Google>,
    pub count: usize,
    pub differing: usize,
}

impl Vms {
    pub fn new(count: usize, differing: usize) -> Self {
        let vms = Self { google: Server::start(Google::default()).unwrap(), count, differing };
        let mut template = live("instances");
        template["scheduling"]["automaticRestart"] = json!(false);
        vms.add_clones("instances", &template);
        vms.drift();
        vms
    }

    /// Terraform reads each VM's boot disk too.
    pub fn add_disks(&self) {
        self.add_clones("disks", &live("disks"));
    }

    /// Makes the VMs differ, again if they have been repaired.
    pub fn drift(&self) {
        for index in self.drifting() {
            let patch = json!({"scheduling": {"automaticRestart": true}});
            self.google.edit(&path("instances", index), patch);
        }
    }

    /// How many pages their list has.
    pub fn pages(&self) -> usize {
        self.count.div_ceil(PAGE)
    }

    /// One root that holds them all.
    pub fn project(&self) -> Project {
        let project = Project::new(&resource(&self.count.to_string(), "count.index"));
        project.write("provider.tf", self.provider());
        write_state(&project.dir(), None, 0..self.count);
        project
    }

    pub fn provider(&self) -> String {
        replaced(sample!("provider.tf"), ENDPOINT, &self.google.compute_endpoint())
    }

    /// Asserts that a plan would repair those that differ, and found the rest in sync.
    #[track_caller]
    pub fn check_plan(&self, plan: Output) -> Output {
        let counts = [("repair", self.differing), ("in_sync", self.count - self.differing)];
        plan.exits(0).counts(&Vec::from_iter(counts.into_iter().filter(|(_, count)| *count > 0)))
    }

    #[track_caller]
    pub fn check_repaired(&self) {
        for index in 0..self.count {
            let vm = self.google.object(&path("instances", index));
            assert_eq!(vm["scheduling"]["automaticRestart"], false, "vm-{index}");
        }
    }

    /// Spread evenly through the fleet.
    fn drifting(&self) -> impl Iterator<Item = usize> {
        (0..self.differing).map(|nth| nth * self.count / self.differing)
    }

    fn add_clones(&self, collection: &str, template: &Json) {
        let template = template.to_string();
        for index in 0..self.count {
            self.google.add(&path(collection, index), cloned(&template, index).parse().unwrap());
        }
    }
}

/// The resource block, given expressions for how many VMs it has and for the number of each.
pub fn resource(count: &str, number: &str) -> String {
    let config = replaced(sample!("main.tf"), "count        = 1", &format!("count = {count}"));
    replaced(&config, "count.index", number)
}

/// Writes the state of these VMs, indented as Terraform does, one instance at a time.
pub fn write_state(root: &Path, module: Option<&str>, numbers: Range<usize>) {
    const SLOT: &str = "each instance";
    const INDENT: &str = "\n        ";
    let mut state: Json = sample!("terraform.tfstate").parse().unwrap();
    let resource = &mut state["resources"][0];
    if let Some(module) = module {
        resource["module"] = json!(module);
    }
    let mut instance = std::mem::replace(&mut resource["instances"][0], json!(SLOT));
    instance["attributes"]["scheduling"][0]["automatic_restart"] = json!(false);
    let instance = format!("{instance:#}").replace('\n', INDENT);
    let state = format!("{state:#}\n");
    let (head, tail) = state.split_once(&format!("{SLOT:?}")).unwrap();

    let mut file = BufWriter::new(File::create(root.join("terraform.tfstate")).unwrap());
    let mut before = head.to_owned();
    for (key, number) in numbers.enumerate() {
        let keyed = replaced(&instance, r#""index_key": 0"#, &format!(r#""index_key": {key}"#));
        write!(file, "{before}{}", cloned(&keyed, number)).unwrap();
        before = format!(",{INDENT}");
    }
    write!(file, "{tail}").unwrap();
    // Otherwise the disk would still be busy with it during the timed runs.
    file.into_inner().unwrap().sync_all().unwrap();
}

fn live(collection: &str) -> Json {
    sample!("live.mock.json").parse::<Json>().unwrap()[path(collection, 0)].take()
}

fn path(collection: &str, number: usize) -> String {
    format!("projects/demo-project/zones/us-east1-b/{collection}/vm-{number}")
}

fn cloned(template: &str, number: usize) -> String {
    let id = ID + number as u64;
    template.replace(NAME, &format!("vm-{number}")).replace(&ID.to_string(), &id.to_string())
}

#[track_caller]
fn replaced(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "the sample lacks {old:?}");
    text.replace(old, new)
}
