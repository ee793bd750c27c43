provider "databricks" {
  alias = "workspace"
  host  = var.workspace_url
  token = var.workspace_token
}

locals {
  spark_version = "15.4.x-scala2.12"
  node_type     = "n2-highmem-4"
}

resource "databricks_cluster" "shared" {
  provider = databricks.workspace
  for_each = toset(["analysts", "engineers"])

  cluster_name            = each.key
  spark_version           = local.spark_version
  node_type_id            = local.node_type
  num_workers             = 1
  autotermination_minutes = 60

  gcp_attributes {
    availability    = "ON_DEMAND_GCP"
    local_ssd_count = 0
    boot_disk_size  = 50
  }
}

resource "databricks_job" "export" {
  provider = databricks.workspace

  name = "export"

  task {
    task_key = "export"

    new_cluster {
      spark_version = local.spark_version
      node_type_id  = local.node_type
      num_workers   = 1

      gcp_attributes {
        availability    = "ON_DEMAND_GCP"
        local_ssd_count = 0
        boot_disk_size  = 50
      }
    }

    notebook_task {
      notebook_path = "/Shared/export"
    }
  }
}
