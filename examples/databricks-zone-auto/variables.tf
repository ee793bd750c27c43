variable "workspace_url" {
  description = "The workspace, such as https://example.cloud.databricks.com."
  type        = string
}

variable "workspace_token" {
  description = "A token for the workspace. Leave it unset to sign in through the environment."
  type        = string
  default     = null
  sensitive   = true
}

variable "teams" {
  description = "Each team gets one cluster for each workload."
  type        = list(string)
  default = [
    "ads", "billing", "bi", "crm", "finance", "growth",
    "logistics", "ml", "platform", "risk", "search", "support",
  ]
}

variable "workloads" {
  description = "The most workers that each workload scales to."
  type        = map(number)
  default = {
    adhoc     = 2
    etl       = 8
    notebooks = 2
    reports   = 4
    sandbox   = 2
    streaming = 6
    training  = 8
  }
}
