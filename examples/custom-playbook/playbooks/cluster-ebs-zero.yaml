format: 1
id: cluster-ebs-zero
title: A cluster keeps its EBS volumes although the config says 0
about: >-
  A change of `aws_attributes.ebs_volume_count` to 0 does not reach the cluster, so each node goes
  on getting volumes, and is billed for them.
references:
  - https://github.com/databricks/terraform-provider-databricks/issues/3311

resource: databricks_cluster
# A built-in kind. It knows how to read and edit a cluster, and that a running one restarts.
kind: databricks/cluster

fields:
  - config: aws_attributes.ebs_volume_count
    type: number
    # Any other count is Terraform's to set.
    when: want == 0

rules:
  - when: live | at("instance_pool_id") not in [none, ""]
    then: blocked
    reason: The disks belong to instance pool {{ live.instance_pool_id }}. Replace the pool.
