module "clusters" {
  source = "../../modules/clusters"

  team      = "billing"
  workloads = ["adhoc", "etl", "reports"]
}
