format: 1
id: databricks-job-zone-auto
title: A change of zone to "auto" never reaches the job cluster
about: >-
  The provider hides a change of `aws_attributes.zone_id` from a fixed zone to "auto", so the plan
  is empty. The job cluster stays in its zone, and cannot start when that zone has no capacity.
references:
  - https://github.com/databricks/terraform-provider-databricks/issues/1700
  - https://github.com/databricks/cli/issues/1492
provider:
  source: databricks/databricks
  affected: ">=1.43.0, <1.81.1"
lasts: true
checked:
  date: 2026-12-25
  against: JobsAPI.update in the Databricks SDK for Python 0.178.0

resource: databricks_job
kind: databricks/job

fields:
  - config: job_cluster[job_cluster_key].new_cluster
    live: job_clusters[job_cluster_key].new_cluster
    fields: &fields
      - config: aws_attributes.zone_id
        type: string
        when: want == "auto"
      # The API never returns this, and the write replaces the whole entry.
      - config: apply_policy_default_values
        type: bool
        carry: true
    rules: &rules
      - when: have | at("instance_pool_id") not in [none, ""]
        then: blocked
        reason: >-
          The zone belongs to instance pool {{ have.instance_pool_id }}, which cannot be edited.
          Replace the pool.
      - when: have | at("docker_image.basic_auth") is not none
        then: blocked
        reason: Resending this cluster could lose its Docker password. Change it in the console.

  - config: task[task_key].new_cluster
    live: tasks[task_key].new_cluster
    fields: *fields
    rules: *rules

  - config: task[task_key].for_each_task.task.new_cluster
    live: tasks[task_key].for_each_task.task.new_cluster
    fields: *fields
    rules: *rules

  # The legacy single-task form, which only API 2.0 shows.
  - config: new_cluster
    fields: *fields
    rules: *rules
