resource "databricks_cluster" "this" {
  for_each = var.workloads

  cluster_name            = "${var.team}-${each.key}"
  spark_version           = "15.4.x-scala2.12"
  node_type_id            = "m5.xlarge"
  num_workers             = 1
  autotermination_minutes = 60

  aws_attributes {
    zone_id = "auto" # This was "us-east-1a".
  }
}
