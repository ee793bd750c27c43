format: 1
id: databricks-cluster-workload-type
title: A cluster that should refuse jobs or notebooks still accepts them
about: >-
  The provider drops a `false` in `workload_type.clients` from its requests, and Databricks then
  allows that workload. Jobs can run on a cluster that was closed to them, at all-purpose prices.
references:
  - https://github.com/databricks/terraform-provider-databricks/issues/3689
provider:
  source: databricks/databricks
  affected: ">=1.46.0, <1.52.0"
lasts:
  undone_by: the next terraform apply that changes the cluster
  versions: ">= 1.46.0, < 1.52.0"
checked:
  date: 2026-12-25
  against: ClustersAPI.update in the Databricks SDK for Python 0.178.0

resource: databricks_cluster
kind: databricks/cluster

fields:
  - config: workload_type.clients.jobs
    type: bool
    when: want == false
    rules:
      - then: access
        reason: Jobs can no longer run on this cluster.

  - config: workload_type.clients.notebooks
    type: bool
    when: want == false
    rules:
      - then: access
        reason: Notebooks can no longer run on this cluster.
