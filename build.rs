//! The playbooks are embedded, so a new or edited one must cause a rebuild.

fn main() {
    println!("cargo::rerun-if-changed=playbooks");
}
