format: 1
test: sets the size wherever a job can hold a cluster
playbook: databricks-job-boot-disk
config:
  job_cluster:
    - job_cluster_key: main
      new_cluster: &config [{ gcp_attributes: [{ boot_disk_size: 50 }] }]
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
        new_cluster: &live { gcp_attributes: { boot_disk_size: 30 } }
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
            new_cluster: &sent { gcp_attributes: { boot_disk_size: 50 } }
        tasks:
          - { task_key: one, new_cluster: *sent }
          - { task_key: many, for_each_task: { task: { new_cluster: *sent } } }
    then: { settings: *settings }
---
format: 1
test: carries what the API never returns, in a legacy job
playbook: databricks-job-boot-disk
config:
  new_cluster: [{ gcp_attributes: [{ boot_disk_size: 50 }], apply_policy_default_values: true }]
state: { id: "7", new_cluster: [{ num_workers: 1 }] }
response:
  settings:
    name: etl
    new_cluster: { gcp_attributes: { boot_disk_size: 30 } }
expect:
  status: repair
  changes:
    - { path: new_cluster.gcp_attributes.boot_disk_size, live: 30, wanted: 50 }
writes:
  - post: /api/2.0/jobs/update
    body:
      job_id: 7
      new_settings:
        new_cluster:
          gcp_attributes: { boot_disk_size: 50 }
          apply_policy_default_values: true
    then: { settings: { new_cluster: { gcp_attributes: { boot_disk_size: 50 } } } }
---
format: 1
test: is in sync at that size
playbook: databricks-job-boot-disk
config:
  new_cluster: [{ gcp_attributes: [{ boot_disk_size: 50 }] }]
state: { id: "7", new_cluster: [{ num_workers: 1 }] }
response:
  settings:
    name: etl
    new_cluster: { gcp_attributes: { boot_disk_size: 50 } }
expect: { status: in_sync }
---
format: 1
test: takes 0 as unset
playbook: databricks-job-boot-disk
config:
  new_cluster: [{ gcp_attributes: [{ boot_disk_size: 0 }] }]
state: { id: "7", new_cluster: [{ num_workers: 1 }] }
response:
  settings:
    name: etl
    new_cluster: { gcp_attributes: { boot_disk_size: 30 } }
expect: { status: skipped }
---
format: 1
test: blocks clusters in a pool
playbook: databricks-job-boot-disk
config:
  job_cluster:
    - job_cluster_key: main
      new_cluster: &config [{ gcp_attributes: [{ boot_disk_size: 50 }] }]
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
          gcp_attributes: { boot_disk_size: 30 }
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
playbook: databricks-job-boot-disk
config:
  job_cluster:
    - job_cluster_key: main
      new_cluster: &config [{ gcp_attributes: [{ boot_disk_size: 50 }] }]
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
          gcp_attributes: { boot_disk_size: 30 }
          docker_image: { basic_auth: { username: robot } }
    tasks:
      - { task_key: one, new_cluster: *live }
      - { task_key: many, for_each_task: { task: { new_cluster: *live } } }
expect:
  status: blocked
  reason: Docker password
