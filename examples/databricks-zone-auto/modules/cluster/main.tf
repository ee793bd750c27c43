resource "databricks_cluster" "this" {
  cluster_name            = var.name
  spark_version           = var.spark_version
  instance_pool_id        = var.instance_pool_id
  node_type_id            = var.instance_pool_id == null ? "m5.xlarge" : null
  autotermination_minutes = 60
  custom_tags             = { team = var.team }

  autoscale {
    min_workers = 1
    max_workers = var.max_workers
  }

  aws_attributes {
    zone_id         = var.zone_id
    availability    = "SPOT_WITH_FALLBACK"
    first_on_demand = 1
  }
}
