format: 1
id: databricks-job-local-ssd-zero
title: A local SSD count of 0 never reaches the job cluster
about: >-
  The provider drops `gcp_attributes.local_ssd_count = 0` from its requests. The nodes then get
  their machine type's default number of local SSDs, and are billed for them.
references:
  - https://github.com/databricks/terraform-provider-databricks/issues/4439
provider:
  source: databricks/databricks
  affected: ">=1.23.0"
lasts:
  undone_by: the next terraform apply that changes the job
  versions: ">= 1.23.0"
checked:
  date: 2026-12-25
  against: JobsAPI.update in the Databricks SDK for Python 0.178.0

resource: databricks_job
kind: databricks/job

fields:
  - config: job_cluster[job_cluster_key].new_cluster
    live: job_clusters[job_cluster_key].new_cluster
    fields: &fields
      - config: gcp_attributes.local_ssd_count
        type: number
        when: want == 0
      # The API never returns this, and the write replaces the whole entry.
      - config: apply_policy_default_values
        type: bool
        carry: true
    rules: &rules
      - when: have | at("instance_pool_id") not in [none, ""]
        then: blocked
        reason: >-
          The disks belong to instance pool {{ have.instance_pool_id }}, which cannot be edited.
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
