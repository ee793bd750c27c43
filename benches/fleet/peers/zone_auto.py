"""Moves each stopped cluster of a workspace to the automatic zone, and prints its id.

This is the script that a team would write without tfmend: one list, and one update for each cluster
that differs. The SDK takes its host and credentials from the environment.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from databricks.sdk import WorkspaceClient
from databricks.sdk.service import compute

STOPPED = compute.ListClustersFilterBy(
    cluster_sources=[compute.ClusterSource.UI, compute.ClusterSource.API],
    cluster_states=[compute.State.TERMINATED],
)


def find(workspace: WorkspaceClient) -> dict[str, compute.AwsAttributes]:
    """The attributes of each cluster that is in a fixed zone, by id."""
    return {
        it.cluster_id: it.aws_attributes
        for it in workspace.clusters.list(filter_by=STOPPED, page_size=100)
        if it.cluster_id and it.aws_attributes and it.aws_attributes.zone_id != "auto"
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dry-run", action="store_true")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()

    workspace = WorkspaceClient()
    stuck = find(workspace)

    def move(cluster_id: str) -> str:
        if not arguments.dry_run:
            attributes = replace(stuck[cluster_id], zone_id="auto")
            workspace.clusters.update(
                cluster_id,
                update_mask="aws_attributes",
                cluster=compute.UpdateClusterResource(aws_attributes=attributes),
            )
        return cluster_id

    with ThreadPoolExecutor(arguments.threads) as pool:
        for cluster_id in pool.map(move, stuck):
            print(cluster_id)


if __name__ == "__main__":
    main()
