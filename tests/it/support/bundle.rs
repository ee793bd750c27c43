//! A deployed bundle, and a stand-in for the Databricks CLI.

use serde_json::{Value as Json, json};
use tfmend::sim::{Databricks, Server};

#[cfg(unix)]
use super::Project;

/// Like the real one, it answers from its cache unless told to pull.
#[cfg(unix)]
const CLI: &str = r#"#!/bin/sh
echo "$*" >> "$HOME/calls"
echo "zone=$BUNDLE_VAR_zone other=$BUNDLE_VAR_other" >> "$HOME/variables"
echo 'Warning: unknown field' >&2
case "$*" in
  *--force-pull*) /bin/cat remote.json ;;
  *) /bin/cat .databricks/cached.json ;;
esac
if [ -n "$FAIL_WITH" ]; then echo "Error: refused $FAIL_WITH" >&2; exit 1; fi
"#;

/// A job and a stopped cluster, both with a local SSD that their bundle does not want.
pub struct Bundle {
    pub workspace: Server<Databricks>,
    pub job: u64,
    pub cluster: String,
    /// What `bundle summary` says of its target `prod`.
    pub summary: Json,
}

impl Default for Bundle {
    fn default() -> Self {
        let workspace = Server::start(Databricks::default()).unwrap();
        let cluster = |count| json!({"gcp_attributes": {"local_ssd_count": count}});
        let shared = |count| json!([{"job_cluster_key": "main", "new_cluster": cluster(count)}]);
        let job =
            workspace.add_job(json!({"settings": {"name": "etl", "job_clusters": shared(1)}}));
        let id = workspace.add_cluster(cluster(1));
        let host = workspace.url();
        let summary = json!({
            "bundle": {"name": "etl", "target": "prod"},
            "workspace": {"host": host, "current_user": {"userName": "deployer"}},
            "resources": {
                "jobs": {"etl": {
                    "id": job.to_string(),
                    "url": format!("{host}/jobs/{job}?o=12"),
                    "name": "etl",
                    "job_clusters": shared(0),
                }},
                "clusters": {"shared": {
                    "id": id,
                    "url": format!("{host}/compute/clusters/{id}?o=12"),
                    "cluster_name": workspace.cluster(&id)["cluster_name"],
                    "gcp_attributes": {"local_ssd_count": 0},
                }},
                "pipelines": {"feed": {"id": "p-1", "name": "feed"}},
            },
        });
        Self { workspace, job, cluster: id, summary }
    }
}

impl Bundle {
    pub const JOB: &str = "resources.jobs.etl";
    pub const CLUSTER: &str = "resources.clusters.shared";

    /// Writes it into `dir` with the targets `dev` and `prod`, and puts the CLI on `PATH`.
    #[cfg(unix)]
    pub fn install(&self, project: &mut Project, dir: &str) {
        use std::os::unix::fs::PermissionsExt;

        let config = "bundle:\n  name: etl\ninclude: [\"more/*.yml\"]\n\
                      variables:\n  zone:\n    default: a\ntargets:\n  dev:\n    default: true\n";
        project.write(format!("{dir}/databricks.yml"), config);
        project.write(format!("{dir}/more/prod.yml"), "targets:\n  prod: {mode: production}\n");
        project.write(format!("{dir}/remote.json"), self.summary.to_string());
        let bin = project.home().join("bin");
        project.write(bin.join("databricks"), CLI);
        std::fs::set_permissions(bin.join("databricks"), PermissionsExt::from_mode(0o755)).unwrap();
        project.env("PATH", bin.display());
    }

    /// The live counts of the job's cluster and of the other.
    pub fn local_ssds(&self) -> [Json; 2] {
        let in_job =
            self.workspace.job(self.job)["settings"]["job_clusters"][0]["new_cluster"].take();
        [in_job, self.workspace.cluster(&self.cluster)]
            .map(|cluster| cluster["gcp_attributes"]["local_ssd_count"].clone())
    }
}
