format: 1
test: reads an object that has every guarded and identifying path
playbook: databricks-job-zone-auto
config: { new_cluster: [{ aws_attributes: [{ zone_id: auto }] }] }
state: { id: "7" }
response:
  settings:
    name: etl
    new_cluster: { aws_attributes: { zone_id: auto } }
    job_clusters: []
    tasks: []
    schedule: { quartz_cron_expression: 0 0 4 * * ?, timezone_id: UTC }
    queue: { enabled: true }
    parameters: [{ name: day, default: today }]
    tags: { team: data }
expect: { status: in_sync }
