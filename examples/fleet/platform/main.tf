variable "workloads" {
  description = "The workloads that this environment runs."
  type        = set(string)
}

module "clusters" {
  source = "../modules/clusters"

  team      = "platform"
  workloads = var.workloads
}
