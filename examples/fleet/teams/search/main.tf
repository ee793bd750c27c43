module "clusters" {
  source = "../../modules/clusters"

  team      = "search"
  workloads = ["adhoc", "etl", "reports"]
}
