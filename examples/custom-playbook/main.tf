provider "databricks" {
  host  = var.workspace_url
  token = var.workspace_token
}

resource "databricks_cluster" "shared" {
  for_each = toset(["analysts", "engineers"])

  cluster_name            = each.key
  spark_version           = "15.4.x-scala2.12"
  node_type_id            = "c5d.xlarge"
  num_workers             = 1
  autotermination_minutes = 60

  aws_attributes {
    ebs_volume_count = 0 # This was 1. The node type has disks of its own.
  }
}
