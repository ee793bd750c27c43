format: 1
test: closes the cluster to jobs, and keeps notebooks
playbook: databricks-cluster-workload-type
config: { workload_type: [{ clients: [{ jobs: false, notebooks: true }] }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: TERMINATED
  workload_type: { clients: { jobs: true, notebooks: true } }
expect:
  status: repair
  risks: [access]
  changes:
    - { path: workload_type.clients.jobs, live: true, wanted: false }
  reason: Jobs can no longer run
writes:
  - post: /api/2.1/clusters/update
    body:
      cluster_id: c-1
      update_mask: workload_type
      cluster: { workload_type: { clients: { jobs: false, notebooks: true } } }
    then: { workload_type: { clients: { jobs: false, notebooks: true } } }
---
format: 1
test: closes a running cluster to notebooks
playbook: databricks-cluster-workload-type
config: { workload_type: [{ clients: [{ jobs: true, notebooks: false }] }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  workload_type: { clients: { jobs: true, notebooks: true } }
expect:
  status: repair
  risks: [restart, access]
  reason: Notebooks can no longer run
writes:
  - post: /api/2.1/clusters/update
    body:
      cluster_id: c-1
      update_mask: workload_type
      cluster: { workload_type: { clients: { jobs: true, notebooks: false } } }
    then:
      - { state: RESTARTING, workload_type: { clients: { notebooks: false } } }
      - { state: RUNNING }
---
format: 1
test: is in sync when jobs are refused
playbook: databricks-cluster-workload-type
config: { workload_type: [{ clients: [{ jobs: false, notebooks: true }] }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  workload_type: { clients: { jobs: false, notebooks: true } }
expect: { status: in_sync }
---
format: 1
test: never opens a cluster
playbook: databricks-cluster-workload-type
config: { workload_type: [{ clients: [{ jobs: true, notebooks: true }] }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  workload_type: { clients: { jobs: false, notebooks: true } }
expect: { status: skipped }
