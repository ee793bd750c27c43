resource "databricks_job" "nightly" {
  name = "nightly"

  job_cluster {
    job_cluster_key = "shared"

    new_cluster {
      spark_version = data.databricks_spark_version.lts.id
      node_type_id  = "m5.xlarge"
      num_workers   = 4

      aws_attributes {
        zone_id = "auto"
      }
    }
  }

  task {
    task_key        = "ingest"
    job_cluster_key = "shared"

    notebook_task {
      notebook_path = "/Shared/nightly/ingest"
    }
  }

  task {
    task_key = "publish"

    depends_on {
      task_key = "ingest"
    }

    new_cluster {
      spark_version = data.databricks_spark_version.lts.id
      node_type_id  = "m5.xlarge"
      num_workers   = 1

      aws_attributes {
        zone_id = "auto"
      }
    }

    notebook_task {
      notebook_path = "/Shared/nightly/publish"
    }
  }
}
