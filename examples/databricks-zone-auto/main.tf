provider "databricks" {
  host  = var.workspace_url
  token = var.workspace_token
}

data "databricks_spark_version" "lts" {
  long_term_support = true
}

locals {
  clusters = flatten([
    for team in var.teams : [
      for workload, max_workers in var.workloads : {
        name        = "${team}-${workload}"
        team        = team
        max_workers = max_workers
      }
    ]
  ])

  pools = {
    ml-training = databricks_instance_pool.gpu.id
  }
}

resource "databricks_instance_pool" "gpu" {
  instance_pool_name                    = "ml-gpu"
  node_type_id                          = "g5.xlarge"
  idle_instance_autotermination_minutes = 15

  aws_attributes {
    zone_id = "us-east-1a"
  }
}

module "cluster" {
  source   = "./modules/cluster"
  for_each = { for cluster in local.clusters : cluster.name => cluster }

  name             = each.key
  team             = each.value.team
  max_workers      = each.value.max_workers
  spark_version    = data.databricks_spark_version.lts.id
  instance_pool_id = lookup(local.pools, each.key, null)
}
