format: 1
test: sets auto wherever a job can hold a cluster
playbook: databricks-job-zone-auto
config:
  job_cluster:
    - job_cluster_key: main
      new_cluster: &config [{ aws_attributes: [{ zone_id: auto }] }]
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
        new_cluster: &live { aws_attributes: { zone_id: us-east-1a } }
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
            new_cluster: &sent { aws_attributes: { zone_id: auto } }
        tasks:
          - { task_key: one, new_cluster: *sent }
          - { task_key: many, for_each_task: { task: { new_cluster: *sent } } }
    then: { settings: *settings }
---
format: 1
test: carries what the API never returns, in a legacy job
playbook: databricks-job-zone-auto
config:
  new_cluster: [{ aws_attributes: [{ zone_id: auto }], apply_policy_default_values: true }]
state: { id: "7", new_cluster: [{ num_workers: 1 }] }
response:
  settings:
    name: etl
    new_cluster: { aws_attributes: { zone_id: us-east-1a } }
expect:
  status: repair
  changes:
    - { path: new_cluster.aws_attributes.zone_id, live: us-east-1a, wanted: auto }
writes:
  - post: /api/2.0/jobs/update
    body:
      job_id: 7
      new_settings:
        new_cluster:
          aws_attributes: { zone_id: auto }
          apply_policy_default_values: true
    then: { settings: { new_cluster: { aws_attributes: { zone_id: auto } } } }
---
format: 1
test: is in sync on auto
playbook: databricks-job-zone-auto
config:
  new_cluster: [{ aws_attributes: [{ zone_id: auto }] }]
state: { id: "7", new_cluster: [{ num_workers: 1 }] }
response:
  settings:
    name: etl
    new_cluster: { aws_attributes: { zone_id: auto } }
expect: { status: in_sync }
---
format: 1
test: leaves a fixed zone to Terraform
playbook: databricks-job-zone-auto
config:
  new_cluster: [{ aws_attributes: [{ zone_id: us-east-1b }] }]
state: { id: "7", new_cluster: [{ num_workers: 1 }] }
response:
  settings:
    name: etl
    new_cluster: { aws_attributes: { zone_id: us-east-1a } }
expect: { status: skipped }
---
format: 1
test: blocks clusters in a pool
playbook: databricks-job-zone-auto
config:
  job_cluster:
    - job_cluster_key: main
      new_cluster: &config [{ aws_attributes: [{ zone_id: auto }] }]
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
          aws_attributes: { zone_id: us-east-1a }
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
playbook: databricks-job-zone-auto
config:
  job_cluster:
    - job_cluster_key: main
      new_cluster: &config [{ aws_attributes: [{ zone_id: auto }] }]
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
          aws_attributes: { zone_id: us-east-1a }
          docker_image: { basic_auth: { username: robot } }
    tasks:
      - { task_key: one, new_cluster: *live }
      - { task_key: many, for_each_task: { task: { new_cluster: *live } } }
expect:
  status: blocked
  reason: Docker password
---
format: 1
test: blocks a job that Databricks manages
playbook: databricks-job-zone-auto
config:
  new_cluster: [{ aws_attributes: [{ zone_id: auto }] }]
state: { id: "7", new_cluster: [{ num_workers: 1 }] }
response:
  settings:
    name: etl
    deployment: { kind: SYSTEM_MANAGED }
    new_cluster: { aws_attributes: { zone_id: us-east-1a } }
expect:
  status: blocked
  reason: Databricks manages this job
