"""Lists, reads and updates a workspace with the official SDK, and prints what it saw as JSON.

Usage: databricks_client.py clusters|jobs ID. The SDK takes its host and credentials from the
environment. tests/it/interop/databricks_sdk.rs seeds the workspace and checks the results.
"""

import json
import sys

from databricks.sdk import WorkspaceClient
from databricks.sdk.errors.base import DatabricksError
from databricks.sdk.service import compute, jobs

AUTO_ZONE = compute.AwsAttributes(zone_id="auto", first_on_demand=0)


def use_clusters(workspace: WorkspaceClient, cluster_id: str) -> dict[str, object]:
    """Move one cluster to the automatic zone, and wait for its restart."""
    all_purpose = compute.ListClustersFilterBy(
        cluster_sources=[compute.ClusterSource.UI, compute.ClusterSource.API]
    )
    listed = {it.cluster_id for it in workspace.clusters.list(filter_by=all_purpose)}
    before = workspace.clusters.get(cluster_id)
    after = workspace.clusters.update_and_wait(
        cluster_id,
        update_mask="aws_attributes",
        cluster=compute.UpdateClusterResource(aws_attributes=AUTO_ZONE),
    )
    missing = None
    try:
        workspace.clusters.get("no-such-cluster")
    except DatabricksError as error:
        missing = type(error).__name__
    return {
        "listed": len(listed),
        "before": before.as_dict()["aws_attributes"],
        "after": after.as_dict()["aws_attributes"],
        "missing": missing,
    }


def use_jobs(workspace: WorkspaceClient, job_id: str) -> dict[str, object]:
    """Move the cluster of one job's last task to the automatic zone."""
    listed = list(workspace.jobs.list(expand_tasks=True))
    settings = workspace.jobs.get(int(job_id)).settings
    assert settings and settings.tasks
    last = settings.tasks[-1]
    assert last.new_cluster
    last.new_cluster.aws_attributes = AUTO_ZONE
    workspace.jobs.update(int(job_id), new_settings=jobs.JobSettings(tasks=[last]))
    missing = None
    try:
        workspace.jobs.get(1)
    except DatabricksError as error:
        missing = type(error).__name__
    return {
        "listed": len(listed),
        "tasks_listed": sum(
            len(it.settings.tasks or []) for it in listed if it.settings
        ),
        "tasks_read": len(settings.tasks),
        "missing": missing,
    }


if __name__ == "__main__":
    use = {"clusters": use_clusters, "jobs": use_jobs}[sys.argv[1]]
    print(json.dumps(use(WorkspaceClient(), sys.argv[2])))
