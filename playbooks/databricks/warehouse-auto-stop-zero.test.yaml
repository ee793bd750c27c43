format: 1
test: sends the 0 with every other setting
playbook: databricks-warehouse-auto-stop-zero
config: { auto_stop_mins: 0 }
state: { id: w-1 }
read: { get: /api/2.0/sql/warehouses/w-1 }
response:
  id: w-1
  name: bi
  state: RUNNING
  auto_stop_mins: 10
  cluster_size: Small
  enable_photon: false
  num_clusters: 1
expect:
  status: repair
  risks: [restart, cost]
  changes:
    - { path: auto_stop_mins, live: 10, wanted: 0 }
writes:
  - post: /api/2.0/sql/warehouses/w-1/edit
    body: { name: bi, auto_stop_mins: 0, cluster_size: Small, enable_photon: false }
    then:
      - { state: STARTING, auto_stop_mins: 0 }
      - { state: RUNNING }
---
format: 1
test: is in sync at 0
playbook: databricks-warehouse-auto-stop-zero
config: { auto_stop_mins: 0 }
state: { id: w-1 }
response: { id: w-1, name: bi, state: RUNNING, auto_stop_mins: 0 }
expect: { status: in_sync }
---
format: 1
test: leaves other times to Terraform
playbook: databricks-warehouse-auto-stop-zero
config: { auto_stop_mins: 30 }
state: { id: w-1 }
response: { id: w-1, name: bi, state: RUNNING, auto_stop_mins: 10 }
expect: { status: skipped }
---
format: 1
test: holds a stopped warehouse, which an edit may start
playbook: databricks-warehouse-auto-stop-zero
config: { auto_stop_mins: 0 }
state: { id: w-1 }
response: { id: w-1, name: bi, state: STOPPED, auto_stop_mins: 10 }
expect:
  status: held
  risks: [cost]
  reason: may start a stopped warehouse
---
format: 1
test: blocks a deleted warehouse
playbook: databricks-warehouse-auto-stop-zero
config: { auto_stop_mins: 0 }
state: { id: w-1 }
response: { id: w-1, name: bi, state: DELETED, auto_stop_mins: 10 }
expect:
  status: blocked
  reason: has been deleted
