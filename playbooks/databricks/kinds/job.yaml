format: 1
kind: databricks/job
noun: job
api:
  cloud: databricks
permissions:
  read: [Can View]
  write: [Can Manage]

id: "{{ state.id }}"
bundle: jobs
name: "{{ live.name }}"

read:
  get: /api/2.2/jobs/get
  query:
    job_id: "{{ id }}"

list:
  get: /api/2.2/jobs/list
  query:
    limit: 100
    expand_tasks: true
  items: jobs
  id: "{{ it.job_id }}"

document: "{{ it.settings }}"

guard: [name, job_clusters, tasks, new_cluster, schedule, queue, parameters, tags]
secret: ["**.spark_env_vars", "**.spark_conf", "**.basic_auth"]

rules:
  - when: live | at("deployment.kind") == "SYSTEM_MANAGED"
    then: blocked
    reason: Databricks manages this job, and refuses edits.
  - then: note
    reason: Takes effect at the next run.

write:
  # An entry of `tasks` or `job_clusters` replaces the one with its key, and the others stay.
  - post: /api/2.2/jobs/update
    body:
      job_id: "{{ id | int }}"
      new_settings: "{{ touched }}"
