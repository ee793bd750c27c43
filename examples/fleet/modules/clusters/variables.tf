variable "team" {
  description = "What each cluster's name starts with."
  type        = string
}

variable "workloads" {
  description = "Each gets a cluster."
  type        = set(string)
}
