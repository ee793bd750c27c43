format: 1
test: sends the whole block to a stopped cluster
playbook: databricks-cluster-zone-auto
config: { aws_attributes: [{ zone_id: auto }] }
state: { id: c-1 }
read: { get: /api/2.1/clusters/get, query: { cluster_id: c-1 } }
response:
  cluster_name: etl
  state: TERMINATED
  aws_attributes: { zone_id: us-east-1a, availability: SPOT }
expect:
  status: repair
  changes:
    - { path: aws_attributes.zone_id, live: us-east-1a, wanted: auto }
  reason: Takes effect at the next start
writes:
  - post: /api/2.1/clusters/update
    body:
      cluster_id: c-1
      update_mask: aws_attributes
      cluster: { aws_attributes: { zone_id: auto, availability: SPOT } }
    then: { aws_attributes: { zone_id: auto } }
---
format: 1
test: waits for a running cluster to restart
playbook: databricks-cluster-zone-auto
config: { aws_attributes: [{ zone_id: auto }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  aws_attributes: { zone_id: us-east-1a }
expect:
  status: repair
  risks: [restart]
writes:
  - post: /api/2.1/clusters/update
    body:
      cluster_id: c-1
      update_mask: aws_attributes
      cluster: { aws_attributes: { zone_id: auto } }
    then:
      - { aws_attributes: { zone_id: auto } }
      - { state: RESTARTING }
      - { state: RUNNING, last_restarted_time: 1 }
---
format: 1
test: is in sync on auto
playbook: databricks-cluster-zone-auto
config: { aws_attributes: [{ zone_id: auto }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  aws_attributes: { zone_id: auto }
expect: { status: in_sync }
---
format: 1
test: is in sync when the API shows the zone that it picked
playbook: databricks-cluster-zone-auto
config: { aws_attributes: [{ zone_id: auto }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  aws_attributes: { zone_id: us-east-1a }
  spec: { aws_attributes: { zone_id: auto } }
expect: { status: in_sync }
---
format: 1
test: leaves a fixed zone to Terraform
playbook: databricks-cluster-zone-auto
config: { aws_attributes: [{ zone_id: us-east-1b }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  aws_attributes: { zone_id: us-east-1a }
expect: { status: skipped }
---
format: 1
test: blocks a cluster in a pool
playbook: databricks-cluster-zone-auto
config: { aws_attributes: [{ zone_id: auto }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: TERMINATED
  aws_attributes: { zone_id: us-east-1a }
  instance_pool_id: pool-1
expect:
  status: blocked
  reason: instance pool pool-1
---
format: 1
test: blocks the cluster of a job run
playbook: databricks-cluster-zone-auto
config: { aws_attributes: [{ zone_id: auto }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: TERMINATED
  aws_attributes: { zone_id: us-east-1a }
  cluster_source: JOB
expect:
  status: blocked
  reason: Databricks manages this cluster
---
format: 1
test: blocks a cluster on another cloud
playbook: databricks-cluster-zone-auto
config: { aws_attributes: [{ zone_id: auto }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: TERMINATED
  gcp_attributes: { zone_id: HA }
expect:
  status: blocked
  reason: not on AWS
---
format: 1
test: holds a cluster that is starting
playbook: databricks-cluster-zone-auto
config: { aws_attributes: [{ zone_id: auto }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: PENDING
  aws_attributes: { zone_id: us-east-1a }
expect:
  status: held
  reason: It is PENDING
---
format: 1
test: holds a cluster that has failed
playbook: databricks-cluster-zone-auto
config: { aws_attributes: [{ zone_id: auto }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: ERROR
  aws_attributes: { zone_id: us-east-1a }
expect:
  status: held
  reason: only a running or stopped cluster
