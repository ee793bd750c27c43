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
    # A cluster that scales over another range is ordinary drift, which Terraform mends.
    when: &fixed_or_equal live | at("autoscale") is none or have == want

  - config: autoscale.max_workers
    type: number
    when: *fixed_or_equal
    # A cluster has a range or a count, never both.
    also:
      num_workers: null

rules:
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
