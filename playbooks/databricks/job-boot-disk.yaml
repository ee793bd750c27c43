format: 1
id: databricks-job-boot-disk
title: The job cluster does not have the boot disk size that the config gives
about: >-
  Nodes were reported to come out with 30 GB despite `gcp_attributes.boot_disk_size`. This repairs
  the size that the API reports. Whether Databricks then honours it is unconfirmed.
references:
  - https://github.com/databricks/terraform-provider-databricks/issues/4439
provider:
  source: databricks/databricks
  # Neither the first affected version nor a fix is known.
  affected: "*"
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
      - config: gcp_attributes.boot_disk_size
        type: number
        # The provider treats 0 as unset.
        when: want > 0
        rules:
          - then: note
            reason: The nodes' disks were not inspected.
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
