bundle:
  name: ingest

resources:
  jobs:
    ingest:
      name: ingest
      job_clusters:
        - job_cluster_key: main
          new_cluster:
            spark_version: 15.4.x-scala2.12
            node_type_id: n2-highmem-4
            num_workers: 2
            gcp_attributes:
              local_ssd_count: 0
      tasks:
        - task_key: load
          job_cluster_key: main
          notebook_task:
            notebook_path: /Workspace/Shared/ingest/load

targets:
  dev:
    default: true
    workspace:
      host: https://example-dev.gcp.databricks.com
  prod:
    workspace:
      host: https://example.gcp.databricks.com
