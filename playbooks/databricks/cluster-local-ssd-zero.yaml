format: 1
id: databricks-cluster-local-ssd-zero
title: A local SSD count of 0 never reaches the cluster
about: >-
  The provider drops `gcp_attributes.local_ssd_count = 0` from its requests. The nodes then get
  their machine type's default number of local SSDs, and are billed for them.
references:
  - https://github.com/databricks/terraform-provider-databricks/issues/4439
provider:
  source: databricks/databricks
  affected: ">=1.23.0"
lasts:
  undone_by: the next terraform apply that changes the cluster
  versions: ">= 1.23.0"
checked:
  date: 2026-12-25
  against: ClustersAPI.update in the Databricks SDK for Python 0.178.0

resource: databricks_cluster
kind: databricks/cluster

fields:
  - config: gcp_attributes.local_ssd_count
    type: number
    when: want == 0

rules:
  - when: live | at("instance_pool_id") not in [none, ""]
    then: blocked
    reason: >-
      The disks belong to instance pool {{ live.instance_pool_id }}, which cannot be edited.
      Replace the pool.
