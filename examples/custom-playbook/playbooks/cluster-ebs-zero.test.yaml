format: 1
test: sets the count to 0, and keeps the zone
playbook: cluster-ebs-zero
config: { aws_attributes: [{ ebs_volume_count: 0 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: TERMINATED
  aws_attributes: { zone_id: auto, ebs_volume_count: 1 }
expect:
  status: repair
  changes:
    - { path: aws_attributes.ebs_volume_count, live: 1, wanted: 0 }
writes:
  - post: /api/2.1/clusters/update
    body:
      cluster_id: c-1
      update_mask: aws_attributes
      cluster: { aws_attributes: { zone_id: auto, ebs_volume_count: 0 } }
    then: { aws_attributes: { ebs_volume_count: 0 } }
---
format: 1
test: is in sync at 0
playbook: cluster-ebs-zero
config: { aws_attributes: [{ ebs_volume_count: 0 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  aws_attributes: { ebs_volume_count: 0 }
expect: { status: in_sync }
---
format: 1
test: leaves other counts to Terraform
playbook: cluster-ebs-zero
config: { aws_attributes: [{ ebs_volume_count: 2 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  aws_attributes: { ebs_volume_count: 1 }
expect: { status: skipped }
---
format: 1
test: blocks a cluster in a pool
playbook: cluster-ebs-zero
config: { aws_attributes: [{ ebs_volume_count: 0 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: TERMINATED
  aws_attributes: { ebs_volume_count: 1 }
  instance_pool_id: pool-1
expect:
  status: blocked
  reason: instance pool pool-1
