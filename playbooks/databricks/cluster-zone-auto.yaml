format: 1
id: databricks-cluster-zone-auto
title: A change of zone to "auto" never reaches the cluster
about: >-
  The provider hides a change of `aws_attributes.zone_id` from a fixed zone to "auto", so the plan
  is empty. The cluster stays in its zone, and cannot start when that zone has no capacity.
references:
  - https://github.com/databricks/terraform-provider-databricks/issues/1700
provider:
  source: databricks/databricks
  affected: ">=0.4.0, <1.81.1"
lasts: true
checked:
  date: 2026-12-25
  against: ClustersAPI.update in the Databricks SDK for Python 0.178.0

resource: databricks_cluster
kind: databricks/cluster

fields:
  - config: aws_attributes.zone_id
    type: string
    when: want == "auto"

rules:
  - when: live | at("instance_pool_id") not in [none, ""]
    then: blocked
    reason: >-
      The zone belongs to instance pool {{ live.instance_pool_id }}, which cannot be edited.
      Replace the pool.
