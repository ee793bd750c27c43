format: 1
test: sends the 0 that the API never got
playbook: databricks-cluster-local-ssd-zero
config: { gcp_attributes: [{ local_ssd_count: 0 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: TERMINATED
  gcp_attributes: { zone_id: HA }
expect:
  status: repair
  changes:
    - { path: gcp_attributes.local_ssd_count, live: null, wanted: 0 }
writes:
  - post: /api/2.1/clusters/update
    body:
      cluster_id: c-1
      update_mask: gcp_attributes
      cluster: { gcp_attributes: { zone_id: HA, local_ssd_count: 0 } }
    then: { gcp_attributes: { local_ssd_count: 0 } }
---
format: 1
test: is in sync at 0
playbook: databricks-cluster-local-ssd-zero
config: { gcp_attributes: [{ local_ssd_count: 0 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  gcp_attributes: { local_ssd_count: 0 }
expect: { status: in_sync }
---
format: 1
test: leaves other counts to Terraform
playbook: databricks-cluster-local-ssd-zero
config: { gcp_attributes: [{ local_ssd_count: 2 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  gcp_attributes: { zone_id: HA }
expect: { status: skipped }
---
format: 1
test: blocks a cluster in a pool
playbook: databricks-cluster-local-ssd-zero
config: { gcp_attributes: [{ local_ssd_count: 0 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: TERMINATED
  gcp_attributes: { zone_id: HA }
  instance_pool_id: pool-1
expect:
  status: blocked
  reason: instance pool pool-1
---
format: 1
test: blocks a cluster on another cloud
playbook: databricks-cluster-local-ssd-zero
config: { gcp_attributes: [{ local_ssd_count: 0 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: TERMINATED
  aws_attributes: { zone_id: auto }
expect:
  status: blocked
  reason: not on Google Cloud
