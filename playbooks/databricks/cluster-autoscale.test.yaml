format: 1
test: resizes a running cluster without a restart
playbook: databricks-cluster-autoscale
config: { autoscale: [{ min_workers: 2, max_workers: 4 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  num_workers: 0
expect:
  status: repair
  risks: [cost]
  changes:
    - { path: autoscale.min_workers, live: null, wanted: 2 }
    - { path: autoscale.max_workers, live: null, wanted: 4 }
    - { path: num_workers, live: 0, wanted: null }
  reason: can grow to 4 workers
writes:
  - post: /api/2.1/clusters/resize
    body: { cluster_id: c-1, autoscale: { min_workers: 2, max_workers: 4 } }
    then:
      - { state: RESIZING, num_workers: null, autoscale: { min_workers: 2, max_workers: 4 } }
      - { state: RUNNING }
---
format: 1
test: updates a stopped cluster, which cannot be resized
playbook: databricks-cluster-autoscale
config: { autoscale: [{ min_workers: 2, max_workers: 4 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: TERMINATED
  num_workers: 0
expect:
  status: repair
  risks: [cost]
writes:
  - post: /api/2.1/clusters/update
    body:
      cluster_id: c-1
      update_mask: autoscale,num_workers
      cluster: { autoscale: { min_workers: 2, max_workers: 4 } }
    then: { num_workers: null, autoscale: { min_workers: 2, max_workers: 4 } }
---
format: 1
test: warns when a running cluster loses workers
playbook: databricks-cluster-autoscale
config: { autoscale: [{ min_workers: 2, max_workers: 4 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  num_workers: 8
expect:
  status: repair
  risks: [traffic]
writes:
  - post: /api/2.1/clusters/resize
    body: { cluster_id: c-1, autoscale: { min_workers: 2, max_workers: 4 } }
    then: { num_workers: null, autoscale: { min_workers: 2, max_workers: 4 } }
---
format: 1
test: is in sync with the same range
playbook: databricks-cluster-autoscale
config: { autoscale: [{ min_workers: 2, max_workers: 4 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  autoscale: { min_workers: 2, max_workers: 4 }
expect: { status: in_sync }
---
format: 1
test: leaves another range to Terraform
playbook: databricks-cluster-autoscale
config: { autoscale: [{ min_workers: 2, max_workers: 4 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  autoscale: { min_workers: 1, max_workers: 8 }
expect: { status: blocked, reason: Run terraform apply }
---
format: 1
test: does not take a range with one end right for in sync
playbook: databricks-cluster-autoscale
config: { autoscale: [{ min_workers: 2, max_workers: 4 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  autoscale: { min_workers: 2, max_workers: 40 }
expect:
  status: blocked
  changes: [{ path: autoscale.max_workers, live: 40, wanted: 4 }]
---
format: 1
test: blocks half a range
playbook: databricks-cluster-autoscale
config: { autoscale: [{ max_workers: 4 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  num_workers: 0
expect:
  status: blocked
  reason: Set both
---
format: 1
test: blocks a range that runs backwards
playbook: databricks-cluster-autoscale
config: { autoscale: [{ min_workers: 6, max_workers: 4 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  num_workers: 0
expect:
  status: blocked
  reason: min_workers the lower
---
format: 1
test: blocks a single-node cluster
playbook: databricks-cluster-autoscale
config: { autoscale: [{ min_workers: 2, max_workers: 4 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  is_single_node: true
expect:
  status: blocked
  reason: single-node
---
format: 1
test: blocks a single-node cluster of the older form
playbook: databricks-cluster-autoscale
config: { autoscale: [{ min_workers: 2, max_workers: 4 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  spark_conf: { spark.databricks.cluster.profile: singleNode }
expect:
  status: blocked
  reason: single-node
