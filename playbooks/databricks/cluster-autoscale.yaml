format: 1
id: databricks-cluster-autoscale
title: An autoscaling cluster is left at a fixed size
about: >-
  When a plan changes `num_workers` but not `autoscale`, the provider resizes a running cluster to
  a fixed count, which is 0 if the config gives none. The apply succeeds, and autoscaling is off.
references:
  - https://github.com/databricks/terraform-provider-databricks/issues/6017
provider:
  source: databricks/databricks
  # The version that began to resize running clusters.
  affected: ">=1.2.1"
lasts:
  undone_by: a terraform apply that changes only num_workers while the cluster runs
  versions: ">= 1.2.1"
checked:
  date: 2026-12-25
  against: ClustersAPI.resize and update in the Databricks SDK for Python 0.178.0

resource: databricks_cluster
kind: databricks/cluster

fields:
  - config: autoscale.min_workers
    type: number

  - config: autoscale.max_workers
    type: number
    # A cluster has a range or a count, never both.
    also:
      num_workers: null

rules:
  # Not a `when` on each field: a range with one end right would then pass for in sync.
  - when: live | at("autoscale") is not none
    then: blocked
    reason: The cluster scales over another range, which the provider can change. Run terraform apply.
  - when: >-
      after | at("autoscale.min_workers") is none or after | at("autoscale.max_workers") is none
      or after.autoscale.min_workers > after.autoscale.max_workers
    then: blocked
    reason: Set both min_workers and max_workers, with min_workers the lower.
  - when: >-
      live | at("is_single_node") == true
      or live | at('spark_conf."spark.databricks.cluster.profile"') == "singleNode"
    then: blocked
    reason: A single-node cluster has no workers. Remove autoscale, or apply the config first.
  - when: (after | at("autoscale.max_workers") or 0) > (live | at("num_workers") or 0)
    then: cost
    reason: The cluster can grow to {{ after.autoscale.max_workers }} workers.
