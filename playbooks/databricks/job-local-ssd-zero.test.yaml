format: 1
test: sends the 0 wherever a job can hold a cluster
playbook: databricks-job-local-ssd-zero
config:
  job_cluster:
    - job_cluster_key: main
      new_cluster: &config [{ gcp_attributes: [{ local_ssd_count: 0 }] }]
  task:
    - { task_key: one, new_cluster: *config }
    - { task_key: many, for_each_task: [{ task: [{ new_cluster: *config }] }] }
state: { id: "7" }
read: { get: /api/2.2/jobs/get, query: { job_id: "7" } }
response:
  settings:
    name: etl
    job_clusters:
      - job_cluster_key: main
        new_cluster: &live { gcp_attributes: { zone_id: HA } }
    tasks:
      - { task_key: one, new_cluster: *live }
      - { task_key: many, for_each_task: { task: { new_cluster: *live } } }
expect:
  status: repair
  reason: Takes effect at the next run
writes:
  - post: /api/2.2/jobs/update
    body:
      job_id: 7
      new_settings: &settings
        job_clusters:
          - job_cluster_key: main
            new_cluster: &sent { gcp_attributes: { zone_id: HA, local_ssd_count: 0 } }
        tasks:
          - { task_key: one, new_cluster: *sent }
          - { task_key: many, for_each_task: { task: { new_cluster: *sent } } }
    then: { settings: *settings }
---
format: 1
test: carries what the API never returns, in a legacy job
playbook: databricks-job-local-ssd-zero
config:
  new_cluster: [{ gcp_attributes: [{ local_ssd_count: 0 }], apply_policy_default_values: true }]
state: { id: "7", new_cluster: [{ num_workers: 1 }] }
response:
  settings:
    name: etl
    new_cluster: { gcp_attributes: { zone_id: HA } }
expect:
  status: repair
  changes:
    - { path: new_cluster.gcp_attributes.local_ssd_count, live: null, wanted: 0 }
writes:
  - post: /api/2.0/jobs/update
    body:
      job_id: 7
      new_settings:
        new_cluster:
          gcp_attributes: { zone_id: HA, local_ssd_count: 0 }
          apply_policy_default_values: true
    then: { settings: { new_cluster: { gcp_attributes: { local_ssd_count: 0 } } } }
---
format: 1
test: is in sync at 0
playbook: databricks-job-local-ssd-zero
config:
  new_cluster: [{ gcp_attributes: [{ local_ssd_count: 0 }] }]
state: { id: "7", new_cluster: [{ num_workers: 1 }] }
response:
  settings:
    name: etl
    new_cluster: { gcp_attributes: { local_ssd_count: 0 } }
expect: { status: in_sync }
---
format: 1
test: leaves other counts to Terraform
playbook: databricks-job-local-ssd-zero
config:
  new_cluster: [{ gcp_attributes: [{ local_ssd_count: 2 }] }]
state: { id: "7", new_cluster: [{ num_workers: 1 }] }
response:
  settings:
    name: etl
    new_cluster: { gcp_attributes: { zone_id: HA } }
expect: { status: skipped }
---
format: 1
test: blocks clusters in a pool
playbook: databricks-job-local-ssd-zero
config:
  job_cluster:
    - job_cluster_key: main
      new_cluster: &config [{ gcp_attributes: [{ local_ssd_count: 0 }] }]
  task:
    - { task_key: one, new_cluster: *config }
    - { task_key: many, for_each_task: [{ task: [{ new_cluster: *config }] }] }
state: { id: "7" }
response:
  settings:
    name: etl
    job_clusters:
      - job_cluster_key: main
        new_cluster: &live
          gcp_attributes: { zone_id: HA }
          instance_pool_id: pool-1
    tasks:
      - { task_key: one, new_cluster: *live }
      - { task_key: many, for_each_task: { task: { new_cluster: *live } } }
expect:
  status: blocked
  reason: instance pool pool-1
---
format: 1
test: blocks clusters with a Docker password
playbook: databricks-job-local-ssd-zero
config:
  job_cluster:
    - job_cluster_key: main
      new_cluster: &config [{ gcp_attributes: [{ local_ssd_count: 0 }] }]
  task:
    - { task_key: one, new_cluster: *config }
    - { task_key: many, for_each_task: [{ task: [{ new_cluster: *config }] }] }
state: { id: "7" }
response:
  settings:
    name: etl
    job_clusters:
      - job_cluster_key: main
        new_cluster: &live
          gcp_attributes: { zone_id: HA }
          docker_image: { basic_auth: { username: robot } }
    tasks:
      - { task_key: one, new_cluster: *live }
      - { task_key: many, for_each_task: { task: { new_cluster: *live } } }
expect:
  status: blocked
  reason: Docker password
