format: 1
test: reads a job with tasks, and every guarded path that it can have
playbook: databricks-job-zone-auto
config:
  task: [{ task_key: one, new_cluster: [{ aws_attributes: [{ zone_id: auto }] }] }]
state: { id: "7", format: MULTI_TASK, new_cluster: [], task: [{ task_key: one }] }
read: { get: /api/2.2/jobs/get, query: { job_id: "7" } }
response:
  settings:
    name: etl
    format: MULTI_TASK
    job_clusters: []
    tasks: [{ task_key: one, new_cluster: { aws_attributes: { zone_id: auto } } }]
    schedule: { quartz_cron_expression: 0 0 4 * * ?, timezone_id: UTC }
    queue: { enabled: true }
    parameters: [{ name: day, default: today }]
    tags: { team: data }
expect: { status: in_sync }
---
format: 1
test: reads a single-task job with API 2.0
playbook: databricks-job-zone-auto
config: { new_cluster: [{ aws_attributes: [{ zone_id: auto }] }] }
state: { id: "7", format: SINGLE_TASK, new_cluster: [{ num_workers: 1 }], task: [] }
read: { get: /api/2.0/jobs/get, query: { job_id: "7" } }
response:
  settings:
    name: etl
    format: SINGLE_TASK
    new_cluster: { aws_attributes: { zone_id: auto } }
    libraries: [{ jar: "dbfs:/etl.jar" }]
expect: { status: in_sync }
